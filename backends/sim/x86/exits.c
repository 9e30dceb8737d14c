/* Exits: chained jumps, jumps through tables, and linked calls and their returns. An indirect
 * exit's target is in RCX. Whatever these cannot do goes through fwp_cpu_follow(). */
#include "sim/x86/emitting.h"

#define FIELD(base, type, name) fwp_x86_at(base, G_STRUCT_OFFSET(type, name))
#define LINK(name) FIELD(RAX, FwpCallLink, name)
#define TALLY(name) FIELD(RAX, FwpCallTally, name)
#define OPEN_CALL(name) FIELD(RSP, FwpOpenCall, name)

static void emit_64(FwpEmitter *emitter, FwpX86Opcode opcode, FwpX86Register name,
                    FwpX86Operand operand)
{
    fwp_x86(&emitter->code, opcode | X86_64_BITS, name, operand);
}

static void add_to_budget(FwpEmitter *emitter, gint64 cycles)
{
    fwp_x86_immediate(&emitter->code, X86_ADD | X86_64_BITS, fwp_x86_in(BUDGET), (gint32)cycles);
}

/* The jump is here and not in the gate, so that the host predicts each exit on its own. */
static void emit_follow(FwpEmitter *emitter, const FwpExit *exit)
{
    fwp_x86_pointer(&emitter->code, RAX, exit);
    fwp_x86_call_to(&emitter->code, emitter->gates.follow);
    emit_64(emitter, X86_LOAD, RSP, CPU_FIELD(emitted.stack_base));
    fwp_x86_jump_through(&emitter->code, fwp_x86_in(RAX));
}

static void follow_to_rcx(FwpEmitter *emitter, const FwpDetour *detour)
{
    emit_follow(emitter, detour->op->exit);
}

static void follow_to_target(FwpEmitter *emitter, const FwpDetour *detour)
{
    if (detour->op->code != FWP_OP_EXIT_INDIRECT)
        fwp_x86_constant(&emitter->code, fwp_x86_in(RCX), detour->op->exit->target);
    emit_follow(emitter, detour->op->exit);
}

/* Until @next has code, @gate is asked for it. */
static void jump_to_block(FwpEmitter *emitter, FwpExit *exit, const FwpBlock *next,
                          const guint8 *gate)
{
    if (next && next->is_queued) {
        fwp_emitter_aim_at_block(emitter, fwp_x86_jump(&emitter->code, IF_ALWAYS), next, 0);
        return;
    }
    exit->code = gate;
    fwp_x86_pointer(&emitter->code, RAX, exit);
    fwp_x86_jump_through(&emitter->code, FIELD(RAX, FwpExit, code));
}

static void emit_chained(FwpEmitter *emitter, FwpExit *exit, gint64 unused_cycles)
{
    const FwpBlock *next = exit->next;

    if (next && next->is_queued) {
        add_to_budget(emitter, unused_cycles - next->most_cycles);
        fwp_emitter_aim_at_block(emitter, fwp_x86_jump(&emitter->code, IF_NO_SIGN), next,
                                 FWP_ENTRY_SIZE);
        unused_cycles = next->most_cycles;
    }
    add_to_budget(emitter, unused_cycles);
    jump_to_block(emitter, exit, next, emitter->gates.chain);
}

static FwpX86Jump jump_unless_equal(FwpEmitter *emitter, FwpX86Register name, FwpX86Operand operand)
{
    emit_64(emitter, X86_COMPARE, name, operand);
    return fwp_x86_jump(&emitter->code, IF_NOT_ZERO);
}

static FwpX86Jump jump_if_null(FwpEmitter *emitter, FwpX86Operand pointer)
{
    emit_64(emitter, X86_LOAD, RAX, pointer);
    emit_64(emitter, X86_TEST, RAX, fwp_x86_in(RAX));
    return fwp_x86_jump(&emitter->code, IF_ZERO);
}

/* Goes to a recent block with the same owner, which is no news to the observer. */
static void emit_look_up(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;
    FwpDetour detour = {follow_to_rcx, .op = op};

    fwp_x86_load(code, RAX, fwp_x86_in(RCX));
    fwp_x86_immediate(code, X86_AND, fwp_x86_in(RAX), 2 * (FWP_RECENT_BLOCKS - 1));
    fwp_x86_shift(code, X86_SHIFT_LEFT, RAX, 2);
    emit_64(emitter, X86_ADD, RAX, CPU_FIELD(recent_blocks));
    detour.jumps[0] = jump_if_null(emitter, fwp_x86_at(RAX, 0));
    detour.jumps[1] = jump_unless_equal(emitter, RCX, FIELD(RAX, FwpBlock, key));
    fwp_x86_pointer(code, RCX, emitter->block->owner);
    emit_64(emitter, X86_COMPARE, RCX, FIELD(RAX, FwpBlock, owner));
    fwp_x86_load(code, RCX, FIELD(RAX, FwpBlock, key));
    detour.jumps[2] = fwp_x86_jump(code, IF_NOT_ZERO);
    detour.jumps[3] = jump_if_null(emitter, FIELD(RAX, FwpBlock, code));
    fwp_x86_jump_through(code, fwp_x86_in(RAX));
    fwp_emitter_add_detour(emitter, detour);
}

static FwpX86Jump jump_unless_on_stack_of_link(FwpEmitter *emitter)
{
    guint stack_pointer = emitter->cpu->core->architecture->stack_pointer;

    return jump_unless_equal(emitter, emitter->homes[stack_pointer], LINK(stack_pointer));
}

/* A link's stack pointer is known to lie in its task's stack. */
static void forget_stack_load(FwpEmitter *emitter)
{
    fwp_x86_constant(&emitter->code, fwp_emitter_in_cpu(FWP_STACK_LOADED), 0);
}

static void follow_after_tally(FwpEmitter *emitter, const FwpDetour *detour)
{
    emit_64(emitter, X86_LOAD, RAX, OPEN_CALL(link));
    fwp_x86_load(&emitter->code, RCX, LINK(return_address));
    emit_follow(emitter, detour->op->exit);
}

/* Adds the call to its tally, unless it is a new extreme, and leaves its link in RAX. */
static void emit_return(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;
    FwpDetour is_no_return = {follow_to_rcx, .op = op}, is_extreme = {follow_after_tally, .op = op};

    emit_64(emitter, X86_LOAD, RAX, OPEN_CALL(link));
    is_no_return.jumps[0] = jump_unless_equal(emitter, RCX, LINK(return_address));
    is_no_return.jumps[1] = jump_unless_on_stack_of_link(emitter);

    emit_64(emitter, X86_LOAD, RAX, LINK(tally));
    emit_64(emitter, X86_LOAD, RCX, OPEN_CALL(budget));
    emit_64(emitter, X86_SUBTRACT, RCX, fwp_x86_in(BUDGET));
    emit_64(emitter, X86_COMPARE, RCX, TALLY(shortest));
    is_extreme.jumps[0] = fwp_x86_jump(code, IF_LESS);
    emit_64(emitter, X86_COMPARE, RCX, TALLY(longest));
    is_extreme.jumps[1] = fwp_x86_jump(code, IF_GREATER);
    emit_64(emitter, X86_ADD_TO, RCX, TALLY(value));
    fwp_x86_immediate(code, X86_ADD | X86_64_BITS, TALLY(count), 1);
    emit_64(emitter, X86_LOAD, RCX, CPU_FIELD(emitted.limit));
    emit_64(emitter, X86_SUBTRACT, RCX, fwp_x86_in(BUDGET));
    emit_64(emitter, X86_STORE, RCX, TALLY(end));

    forget_stack_load(emitter);
    fwp_x86_return(code);
    fwp_emitter_add_detour(emitter, is_no_return);
    fwp_emitter_add_detour(emitter, is_extreme);
}

/* The host calls as well, so that it predicts the return. */
static void emit_call(FwpEmitter *emitter, const FwpOp *op)
{
    FwpAssembler *code = &emitter->code;
    FwpExit *exit = op->exit;
    FwpDetour detour = {follow_to_target, .op = op};
    const FwpBlock *callee = NULL;

    detour.jumps[0] = jump_if_null(emitter, fwp_emitter_counter(exit->link));
    detour.jumps[1] = jump_unless_on_stack_of_link(emitter);
    if (op->code == FWP_OP_EXIT_INDIRECT)
        detour.jumps[2] = jump_unless_equal(emitter, RCX, LINK(target));
    else
        callee = fwp_cpu_known_block(emitter->cpu, exit->target);
    fwp_emitter_add_detour(emitter, detour);

    forget_stack_load(emitter);
    fwp_x86_push(code, COUNTERS);
    fwp_x86_push(code, BUDGET);
    fwp_x86_push(code, RAX);
    emit_64(emitter, X86_LOAD, COUNTERS, LINK(counters));
    if (callee && callee->is_queued)
        fwp_emitter_aim_at_block(emitter, fwp_x86_call(code), callee, 0);
    else
        fwp_x86_call_through(code, LINK(code));
    fwp_x86_pop(code, RAX);
    fwp_x86_pop(code, RCX);
    fwp_x86_pop(code, COUNTERS);

    if (exit->kind == FWP_EXIT_BRANCH) { /* a tail call: its caller returns with it */
        fwp_x86_load(code, RCX, LINK(return_address));
        emit_return(emitter, op);
    } else {
        guint32 after = emitter->block->steps[exit->step + 1].address;

        jump_to_block(emitter, exit, fwp_cpu_known_block(emitter->cpu, after),
                      emitter->gates.resume);
    }
}

static void emit_taken(FwpEmitter *emitter, const FwpOp *op)
{
    FwpExit *exit = op->exit;
    gint64 unused_cycles = (gint64)emitter->block->most_cycles - exit->cycles;
    gboolean is_indirect = op->code == FWP_OP_EXIT_INDIRECT;

    exit->block = emitter->block;
    fwp_x86_immediate(&emitter->code, X86_ADD | X86_64_BITS, fwp_emitter_counter(exit->counter), 1);
    if (!is_indirect && !exit->is_reported) {
        emit_chained(emitter, exit, unused_cycles);
        return;
    }
    if (unused_cycles != 0)
        add_to_budget(emitter, unused_cycles);
    if (is_indirect) {
        fwp_x86_load(&emitter->code, RCX, fwp_emitter_place(emitter, op->a));
        fwp_x86_immediate(&emitter->code, X86_XOR, fwp_x86_in(RCX), op->b);
    }
    if (exit->state != 0)
        follow_to_target(emitter, &(FwpDetour){.op = op});
    else if (!exit->is_reported || exit->kind == FWP_EXIT_TABLE)
        emit_look_up(emitter, op);
    else if (exit->kind == FWP_EXIT_JUMP)
        emit_return(emitter, op);
    else
        emit_call(emitter, op);
}

static void take_detour(FwpEmitter *emitter, const FwpDetour *detour)
{
    emit_taken(emitter, detour->op);
}

/* A branch that goes backwards is likely to be taken, and one that goes forwards is not. */
static void emit_conditional(FwpEmitter *emitter, const FwpOp *op, FwpX86Condition condition)
{
    FwpAssembler *code = &emitter->code;

    if (op->exit->target > emitter->block->steps[op->exit->step].address) {
        fwp_emitter_add_detour(
            emitter, (FwpDetour){take_detour, .op = op, .jumps = {fwp_x86_jump(code, condition)}});
        return;
    }

    FwpX86Jump passes = fwp_x86_jump(code, condition ^ 1);
    emit_taken(emitter, op);
    fwp_x86_aim_here(code, passes);
}

static void emit_comparing(FwpEmitter *emitter, const FwpOp *op, FwpX86Condition condition)
{
    FwpX86Register a = fwp_emitter_fetch(emitter, op->a, RAX);

    if (op->b == FWP_ZERO)
        fwp_x86(&emitter->code, X86_TEST, a, fwp_x86_in(a));
    else
        fwp_x86(&emitter->code, X86_COMPARE, a, fwp_emitter_place(emitter, op->b));
    emitter->host_flags = FWP_HOST_FLAGS_NONE;
    emit_conditional(emitter, op, condition);
}

gboolean fwp_emitter_emit_exit(FwpEmitter *emitter, const FwpOp *op)
{
    switch (op->code) {
    case FWP_OP_EXIT:
    case FWP_OP_EXIT_INDIRECT:
        emit_taken(emitter, op);
        break;
    case FWP_OP_EXIT_IF:
        emit_conditional(emitter, op, fwp_emitter_test(emitter, op->c));
        break;
    case FWP_OP_EXIT_IF_SAME:
    case FWP_OP_EXIT_IF_DIFFERENT:
        emit_comparing(emitter, op, op->code == FWP_OP_EXIT_IF_SAME ? IF_ZERO : IF_NOT_ZERO);
        break;
    case FWP_OP_EXIT_IF_LESS:
    case FWP_OP_EXIT_IF_NOT_LESS:
        emit_comparing(emitter, op, op->code == FWP_OP_EXIT_IF_LESS ? IF_LESS : IF_NOT_LESS);
        break;
    case FWP_OP_EXIT_IF_BELOW:
    case FWP_OP_EXIT_IF_NOT_BELOW:
        emit_comparing(emitter, op, op->code == FWP_OP_EXIT_IF_BELOW ? IF_BELOW : IF_NOT_BELOW);
        break;
    default:
        return FALSE;
    }
    return TRUE;
}
