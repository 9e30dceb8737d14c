#include "sim/engine/stack-watch.h"

#include "sim/engine/cpu.h"

static gboolean report(FwpCpu *cpu, const FwpOp *op)
{
    cpu->observer->move_stack(cpu->observer_data, op->c);
    return TRUE;
}

static void check(FwpBuilder *builder, guint low, guint high, FwpStackMove move)
{
    FwpOp *op = fwp_emit_helper(builder, report, 0, low, high);

    op->code = FWP_OP_CHECK;
    op->c = move;
}

static gboolean only_rises(const FwpOp *op)
{
    return (op->code == FWP_OP_ADD_I && (gint32)op->immediate >= 0) ||
           (op->code == FWP_OP_SUBTRACT_I && (gint32)op->immediate <= 0);
}

/* Two instructions may make one constant. */
static FwpStackMove classify(const FwpOp *op, gboolean follows_constant)
{
    if (follows_constant || op->code == FWP_OP_CONSTANT || fwp_op_is_access(op))
        return FWP_STACK_REPLACED;
    return op->a == op->d ? FWP_STACK_GROWN : FWP_STACK_COPIED;
}

void fwp_watch_stack(FwpBuilder *builder, gboolean *was_constant)
{
    guint stack_pointer = builder->cpu->core->architecture->stack_pointer;
    const FwpOp *op = builder->ops, *end = op + builder->n_ops;
    gboolean follows_constant = *was_constant;

    while (op < end && !(fwp_op_sets_d(op) && op->d == stack_pointer))
        op++;
    *was_constant = op < end && op->code == FWP_OP_CONSTANT;
    if (op == end)
        return;

    FwpStackMove move = classify(op, follows_constant && op->code == FWP_OP_ADD_I);
    if (move == FWP_STACK_GROWN && only_rises(op))
        return;

    FwpOp last = end[-1];
    builder->n_ops -= fwp_op_is_exit(&last);
    check(builder, stack_pointer, FWP_STACK_MARK, move);
    if (move != FWP_STACK_GROWN)
        check(builder, FWP_STACK_TOP, stack_pointer, FWP_STACK_REPLACED);
    if (fwp_op_is_exit(&last))
        builder->ops[builder->n_ops++] = last;
}
