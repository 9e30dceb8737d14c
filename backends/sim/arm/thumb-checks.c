/* The checks that go with an instruction's own ops. Those for the MPU and the stack limits are left
 * out until the firmware first uses them, and what holds for a whole block is checked once in it.
 */
#include "sim/arm/thumb.h"

#define MPU_LINE 32
#define AS_UNPRIVILEGED (1 << 3) /* beside an FwpArmAccess */

/* The builder's known. */
enum {
    FPU_IS_PREPARED = 1 << 0,
    LINE_IS_EXECUTABLE = 1 << 1,
};

static gboolean checks(const FwpThumb *thumb, FwpArmChecks kind)
{
    return !thumb->is_peek && (fwp_arm(thumb->builder->cpu)->checks & kind);
}

static void move_to_front(FwpBuilder *builder, guint n_ops)
{
    for (guint i = 0; i < n_ops; i++) {
        FwpOp last = builder->ops[builder->n_ops - 1];

        memmove(builder->ops + 1, builder->ops, (builder->n_ops - 1) * sizeof last);
        builder->ops[0] = last;
    }
}

static void learn(FwpBuilder *builder, guint fact)
{
    if (builder->condition == FWP_ALWAYS)
        builder->known |= fact;
}

void fwp_thumb_check_fpu(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;

    if (builder->known & FPU_IS_PREPARED)
        return;
    fwp_emit_helper(builder, fwp_arm_prepare_fpu, 0, FWP_ZERO, FWP_ARM_FPU_IS_UNPREPARED)->code =
        FWP_OP_CHECK;
    learn(builder, FPU_IS_PREPARED);
}

static gboolean run_access_check(FwpCpu *cpu, const FwpOp *op)
{
    FwpArm *arm = fwp_arm(cpu);
    FwpArmAccess access = op->c & ~AS_UNPRIVILEGED;
    guint32 address = cpu->registers[op->a];

    return fwp_arm_permits(arm, address, op->b, access,
                           fwp_arm_is_privileged(arm) && !(op->c & AS_UNPRIVILEGED)) ||
           fwp_arm_fault(arm, access == FWP_ARM_READ ? FWP_ARM_DENIED_READ : FWP_ARM_DENIED_WRITE,
                         cpu->pc, address);
}

void fwp_thumb_check_access(FwpThumb *thumb, const FwpThumbAddress *address, guint size,
                            gboolean is_load)
{
    FwpBuilder *builder = thumb->builder;

    if (!checks(thumb, FWP_ARM_CHECKS_ACCESSES))
        return;
    fwp_emit(builder, address->index == FWP_ZERO ? FWP_OP_ADD_I : FWP_OP_ADD_SHIFTED,
             FWP_ARM_CHECKED, address->base, address->index)
        ->immediate = address->offset;
    fwp_emit_helper(builder, run_access_check, 0, FWP_ARM_CHECKED, size)->c =
        (is_load ? FWP_ARM_READ : FWP_ARM_WRITE) | (address->is_unprivileged ? AS_UNPRIVILEGED : 0);
}

static gboolean run_fetch_check(FwpCpu *cpu, const FwpOp *op)
{
    FwpArm *arm = fwp_arm(cpu);

    return fwp_arm_permits(arm, cpu->pc, op->b, FWP_ARM_EXECUTE, fwp_arm_is_privileged(arm)) ||
           fwp_arm_fault(arm, FWP_ARM_DENIED_FETCH, cpu->pc, 0);
}

/* An instruction that does nothing but go on is let through, so that empty loops stay empty. */
void fwp_thumb_check_fetch(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;

    if ((builder->address + builder->size - 1) % MPU_LINE < builder->size)
        builder->known &= ~LINE_IS_EXECUTABLE;
    if (!checks(thumb, FWP_ARM_CHECKS_ACCESSES) || (builder->known & LINE_IS_EXECUTABLE) ||
        builder->n_ops == 0 || builder->ops[0].code == FWP_OP_EXIT)
        return;
    fwp_emit_helper(builder, run_fetch_check, 0, 0, builder->size);
    move_to_front(builder, 1);
    learn(builder, LINE_IS_EXECUTABLE);
}

/* d has the stack pointer from before the instruction. */
static gboolean run_overflow(FwpCpu *cpu, const FwpOp *op)
{
    guint32 *r = cpu->registers, wanted = r[op->a];

    if (wanted >= r[op->b])
        return TRUE;
    r[FWP_ARM_SP] = r[op->d];
    return fwp_arm_fault(fwp_arm(cpu), FWP_ARM_STACK_OVERFLOW, cpu->pc, wanted);
}

static void emit_limit_check(FwpBuilder *builder, guint before, guint after)
{
    fwp_emit_helper(builder, run_overflow, before, after, FWP_ARM_STACK_LIMIT)->code = FWP_OP_CHECK;
}

/* A step is checked first, so that a push writes nothing past the limit. */
static void check_stack_step(FwpBuilder *builder, const FwpOp *step)
{
    guint32 distance = step->code == FWP_OP_ADD_I ? step->immediate : -step->immediate;

    if ((gint32)distance >= 0)
        return;
    fwp_emit_immediate(builder, FWP_OP_ADD_I, FWP_ARM_CHECKED, FWP_ARM_SP, distance);
    emit_limit_check(builder, FWP_ARM_SP, FWP_ARM_CHECKED);
    move_to_front(builder, 2);
}

/* The stack pointer has no low bits, and one that does not come from its old value may belong to
 * another task. The ops go in before any exit. */
void fwp_thumb_check_stack_pointer(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    gboolean is_loaded = FALSE, may_be_unaligned = FALSE;
    gboolean has_limit = checks(thumb, FWP_ARM_CHECKS_STACK);
    const FwpOp *writer = NULL;

    for (const FwpOp *op = builder->ops; op < builder->ops + builder->n_ops; op++) {
        if (fwp_op_sets_d(op) && op->d == FWP_ARM_SP) {
            gboolean is_step = op->code == FWP_OP_ADD_I || op->code == FWP_OP_SUBTRACT_I;

            is_loaded |= op->a != FWP_ARM_SP || op->code >= FWP_OP_LOAD_8;
            may_be_unaligned |= is_loaded || !is_step || op->immediate % 4 != 0;
            writer = op;
        }
    }
    if (writer && has_limit && !may_be_unaligned)
        check_stack_step(builder, writer);
    if (!may_be_unaligned)
        return;

    FwpOp last = builder->ops[builder->n_ops - 1];
    builder->n_ops -= fwp_op_is_exit(&last);
    fwp_emit_immediate(builder, FWP_OP_AND_I, FWP_ARM_SP, FWP_ARM_SP, ~3U);
    if (has_limit) {
        emit_limit_check(builder, FWP_ARM_OLD_SP, FWP_ARM_SP);
        fwp_emit_move(builder, FWP_ARM_OLD_SP, FWP_ARM_SP);
        move_to_front(builder, 1);
    }
    if (is_loaded)
        fwp_emit_constant(builder, FWP_STACK_LOADED, 1);
    if (fwp_op_is_exit(&last))
        builder->ops[builder->n_ops++] = last;
}
