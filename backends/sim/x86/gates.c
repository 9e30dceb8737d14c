/* The ways between C and emitted code, and what C does on its behalf. */
#include "sim/engine/interpreter.h"
#include "sim/x86/emitting.h"

static const FwpX86Register callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

/* No return matches it. It lies under all open calls, and stands in for those that are reported. */
static const FwpCallLink no_link = {.stack_pointer = G_MAXUINT64};

void fwp_emitter_report_calls(FwpEmitter *emitter)
{
    FwpCpu *cpu = emitter->cpu;
    FwpOpenCall *innermost = cpu->emitted.innermost_call;

    for (FwpOpenCall *call = cpu->emitted.stack_base; call > innermost;) {
        const FwpCallLink *link = (--call)->link;

        call->link = &no_link;
        if (link != &no_link)
            cpu->observer->linked_call(cpu->observer_data, link, cpu->emitted.limit - call->budget);
    }
    cpu->emitted.innermost_call = cpu->emitted.stack_base;
}

/* What the gates call. Each returns NULL to end the run, having reported the open calls. */

static gint64 time_now(const FwpCpu *cpu)
{
    return cpu->emitted.limit - cpu->emitted.budget;
}

static gconstpointer run_op(FwpCpu *cpu, FwpBlock *block, guint index)
{
    gint64 start = time_now(cpu) - block->most_cycles;
    const FwpOp *op = &block->ops[index];
    gboolean is_done = fwp_interpret_slowly(cpu, block, op, start);

    if (is_done && !fwp_cpu_is_wanted_back(cpu))
        return block;
    fwp_emitter_report_calls(cpu->emitter);
    if (is_done)
        fwp_interpret_from(cpu, block, op + 1, op->instruction + 1, start, 0);
    else
        fwp_interpreter_cut_short(cpu, block, op->instruction + 1, start);
    return NULL;
}

static gconstpointer meter(FwpCpu *cpu, FwpBlock *block, guint index)
{
    cpu->emitted.budget -=
        fwp_meter_run(&cpu->meter, &block->ops[index], cpu->registers, cpu->counters);
    return block;
}

static gconstpointer interpret(FwpCpu *cpu, FwpBlock *block, guint index)
{
    fwp_emitter_report_calls(cpu->emitter);
    fwp_interpret_from(cpu, block, &block->ops[index], block->n_steps,
                       time_now(cpu) - block->most_cycles, 0);
    return NULL;
}

static gconstpointer stop(FwpCpu *cpu, const FwpBlock *block)
{
    fwp_emitter_report_calls(cpu->emitter);
    cpu->pc = block->steps[0].address;
    cpu->state = block->steps[0].state;
    cpu->time = time_now(cpu) - block->most_cycles;
    return NULL;
}

static gconstpointer follow(FwpCpu *cpu, FwpExit *exit, guint32 target)
{
    fwp_emitter_report_calls(cpu->emitter);
    cpu->time = time_now(cpu);

    const FwpBlock *next = fwp_cpu_follow(cpu, exit->block, exit, target);
    cpu->emitted.budget = cpu->emitted.limit - cpu->time;
    return next ? next->code : NULL;
}

static gconstpointer chain(FwpCpu *cpu, FwpExit *exit)
{
    gconstpointer code = follow(cpu, exit, exit->target);

    if (code && exit->next)
        exit->code = code;
    return code;
}

/* A linked call has returned to a block that had no code when the call was emitted. */
static gconstpointer resume(FwpCpu *cpu, FwpExit *exit)
{
    fwp_emitter_report_calls(cpu->emitter);
    cpu->pc = exit->block->steps[exit->step + 1].address;
    cpu->state = 0;
    cpu->time = time_now(cpu);

    const FwpBlock *next = fwp_cpu_known_block(cpu, cpu->pc);
    if (next && next->code)
        exit->code = next->code;
    return NULL;
}

static void move_guest_registers(FwpEmitter *emitter, FwpX86Opcode opcode, gboolean moves_all)
{
    for (guint i = 0; i < FWP_N_REGISTERS; i++) {
        FwpX86Register home = emitter->homes[i];

        if (home != NO_REGISTER && (moves_all || (home != RBX && home != R12)))
            fwp_x86(&emitter->code, opcode, home, fwp_emitter_in_cpu(i));
    }
}

/* @opcode is X86_LOAD or X86_STORE. */
static void move_state(FwpEmitter *emitter, FwpX86Opcode opcode)
{
    move_guest_registers(emitter, opcode, TRUE);
    fwp_x86(&emitter->code, opcode | X86_64_BITS, BUDGET, CPU_FIELD(emitted.budget));
    fwp_x86(&emitter->code, opcode | X86_64_BITS, COUNTERS, CPU_FIELD(counters));
}

static const guint8 *start_gate(FwpAssembler *code)
{
    fwp_x86_align(code, 16, 0);
    return fwp_x86_here(code);
}

/* The frame is an FwpOpenCall and 8 bytes that align the stack. */
#define FRAME_SIZE ((gint32)sizeof(FwpOpenCall) + 8)

static void emit_enter(FwpEmitter *emitter)
{
    FwpAssembler *code = &emitter->code;

    emitter->enter = (void (*)(FwpCpu *, gconstpointer))start_gate(code);
    for (guint i = 0; i < G_N_ELEMENTS(callee_saved); i++)
        fwp_x86_push(code, callee_saved[i]);
    fwp_x86_immediate(code, X86_SUBTRACT | X86_64_BITS, fwp_x86_in(RSP), FRAME_SIZE);
    fwp_x86_pointer(code, RAX, &no_link);
    fwp_x86(code, X86_STORE | X86_64_BITS, RAX,
            fwp_x86_at(RSP, G_STRUCT_OFFSET(FwpOpenCall, link)));
    fwp_x86(code, X86_LOAD | X86_64_BITS, CPU, fwp_x86_in(RDI));
    fwp_x86(code, X86_LOAD | X86_64_BITS, RAX, fwp_x86_in(RSI));
    fwp_x86(code, X86_STORE | X86_64_BITS, RSP, CPU_FIELD(emitted.stack_base));
    fwp_x86_pointer(code, MEMORY, emitter->cpu->memory->bytes);
    move_state(emitter, X86_LOAD);
    fwp_x86_jump_through(code, fwp_x86_in(RAX));
}

static const guint8 *emit_leave(FwpAssembler *code)
{
    const guint8 *start = start_gate(code);

    fwp_x86(code, X86_LOAD | X86_64_BITS, RSP, CPU_FIELD(emitted.stack_base));
    fwp_x86_immediate(code, X86_ADD | X86_64_BITS, fwp_x86_in(RSP), FRAME_SIZE);
    for (guint i = G_N_ELEMENTS(callee_saved); i-- > 0;)
        fwp_x86_pop(code, callee_saved[i]);
    fwp_x86_return(code);
    return start;
}

/* Calls RAX from a gate, whose own return address has put the stack out of line. */
static void call_c(FwpAssembler *code)
{
    fwp_x86_push(code, RAX);
    fwp_x86_call_through(code, fwp_x86_in(RAX));
    fwp_x86_pop(code, RCX);
}

static const guint8 *emit_gate(FwpEmitter *emitter, gconstpointer function, const guint8 *leave)
{
    FwpAssembler *code = &emitter->code;
    const guint8 *start = start_gate(code);

    move_state(emitter, X86_STORE);
    fwp_x86(code, X86_LOAD_ADDRESS | X86_64_BITS, RDI, fwp_x86_at(RSP, sizeof(gpointer)));
    fwp_x86(code, X86_STORE | X86_64_BITS, RDI, CPU_FIELD(emitted.innermost_call));
    fwp_x86(code, X86_LOAD | X86_64_BITS, RDI, fwp_x86_in(CPU));
    fwp_x86(code, X86_LOAD | X86_64_BITS, RSI, fwp_x86_in(RAX));
    fwp_x86_load(code, RDX, fwp_x86_in(RCX));
    fwp_x86_pointer(code, RAX, function);
    call_c(code);
    fwp_x86(code, X86_TEST | X86_64_BITS, RAX, fwp_x86_in(RAX));
    fwp_x86_jump_to(code, IF_ZERO, leave);
    move_state(emitter, X86_LOAD);
    fwp_x86_return(code);
    return start;
}

static const guint8 *emit_jumping_gate(FwpEmitter *emitter, gconstpointer function,
                                       const guint8 *leave)
{
    FwpAssembler *code = &emitter->code;
    const guint8 *gate = emit_gate(emitter, function, leave);
    const guint8 *start = start_gate(code);

    fwp_x86_call_to(code, gate);
    fwp_x86(code, X86_LOAD | X86_64_BITS, RSP, CPU_FIELD(emitted.stack_base));
    fwp_x86_jump_through(code, fwp_x86_in(RAX));
    return start;
}

static const guint8 *emit_compute(FwpEmitter *emitter)
{
    FwpAssembler *code = &emitter->code;
    const guint8 *start = start_gate(code);

    move_guest_registers(emitter, X86_STORE, FALSE);
    fwp_x86_load(code, RDI, CPU_FIELD(emitted.arguments[0]));
    fwp_x86_load(code, RSI, CPU_FIELD(emitted.arguments[1]));
    fwp_x86_load(code, RDX, CPU_FIELD(emitted.arguments[2]));
    call_c(code);
    move_guest_registers(emitter, X86_LOAD, FALSE);
    fwp_x86_return(code);
    return start;
}

void fwp_emitter_emit_gates(FwpEmitter *emitter)
{
    const guint8 *leave = emit_leave(&emitter->code);
    FwpGates *gates = &emitter->gates;

    emit_enter(emitter);
    gates->run_op = emit_gate(emitter, run_op, leave);
    gates->meter = emit_gate(emitter, meter, leave);
    gates->interpret = emit_gate(emitter, interpret, leave);
    gates->stop = emit_gate(emitter, stop, leave);
    gates->follow = emit_gate(emitter, follow, leave);
    gates->compute = emit_compute(emitter);
    gates->chain = emit_jumping_gate(emitter, chain, leave);
    gates->resume = emit_jumping_gate(emitter, resume, leave);
}
