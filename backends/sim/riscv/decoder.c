/* What holds for every instruction: fetching, hazards, the stack pointer and minstret. */
#include "sim/riscv/decoder.h"

FwpRiscvInstruction fwp_riscv_instruction_at(const FwpCpu *cpu, guint32 address)
{
    guint32 bits = 0;

    if (fwp_memory_holds(cpu->memory, address, 2))
        memcpy(&bits, cpu->memory->bytes + address,
               fwp_memory_holds(cpu->memory, address, 4) ? 4 : 2);
    return fwp_riscv_decode(bits);
}

static gboolean fetch(FwpMemory *memory, guint32 address, FwpRiscvInstruction *instruction)
{
    guint16 low, high = 0;

    if (!fwp_memory_fetch(memory, address, &low) ||
        (fwp_riscv_size(low) == 4 && !fwp_memory_fetch(memory, address + 2, &high)))
        return FALSE;
    *instruction = fwp_riscv_decode((guint32)high << 16 | low);
    return TRUE;
}

guint fwp_riscv_refill_cost(const FwpRiscvDecoder *decoder, guint32 target)
{
    guint16 low;

    if (target % 4 == 0 || !fwp_memory_fetch(decoder->builder->cpu->memory, target, &low))
        return 0;
    return fwp_riscv_size(low) == 4 ? decoder->timing->split_target : 0;
}

void fwp_riscv_emit_trap(FwpBuilder *builder, FwpHelper helper)
{
    fwp_emit_helper(builder, helper, 0, 0, 0);
    builder->ends_block = TRUE;
}

static gboolean is_load(FwpRiscvOperation operation)
{
    return (operation >= FWP_RISCV_LB && operation <= FWP_RISCV_LHU) || operation == FWP_RISCV_FLW;
}

/* The wait for a result is charged to the instruction that makes it. */
static guint hazard_cost(const FwpRiscvDecoder *decoder)
{
    const FwpBuilder *builder = decoder->builder;
    FwpRiscvOperation operation = decoder->instruction.operation;
    guint result = decoder->instruction.rd, cost = 0;
    FwpRiscvInstruction next;

    if (result == FWP_RISCV_ZERO || operation == FWP_RISCV_JAL || operation == FWP_RISCV_JALR ||
        !fetch(builder->cpu->memory, builder->address + builder->size, &next))
        return 0;
    if (is_load(operation) && (next.rs1 == result || next.rs2 == result || next.rs3 == result))
        cost += decoder->timing->load_use;
    if (next.operation == FWP_RISCV_JALR && next.rs1 == result)
        cost += decoder->timing->jump_use;
    return cost;
}

/* A stack pointer that does not come from its old value may belong to another task. */
static gboolean loads_stack_pointer(const FwpRiscvInstruction *instruction)
{
    FwpRiscvOperation operation = instruction->operation;

    return instruction->rd == FWP_RISCV_SP && operation != FWP_RISCV_JAL &&
           operation != FWP_RISCV_JALR &&
           (instruction->rs1 != FWP_RISCV_SP || operation < FWP_RISCV_ADDI ||
            operation > FWP_RISCV_AND);
}

/* An empty loop is left out, so that the engine still knows it for one. */
static void count_instruction(FwpBuilder *builder, const FwpRiscvInstruction *instruction)
{
    if (instruction->operation == FWP_RISCV_JAL && instruction->immediate == 0)
        return;
    fwp_emit_immediate(builder, FWP_OP_ADD_I_FLAGS, FWP_RISCV_RETIRED_LOW, FWP_RISCV_RETIRED_LOW,
                       1);
    fwp_emit(builder, FWP_OP_ADD_CARRY, FWP_RISCV_RETIRED_HIGH, FWP_RISCV_RETIRED_HIGH, FWP_ZERO);
}

static void translate(const FwpRiscvDecoder *decoder)
{
    FwpRiscvOperation operation = decoder->instruction.operation;

    if (operation == FWP_RISCV_OTHER)
        fwp_riscv_emit_trap(decoder->builder, fwp_riscv_unsupported);
    else if (operation == FWP_RISCV_UNIMP)
        fwp_riscv_emit_trap(decoder->builder, fwp_riscv_illegal);
    else if (operation < FWP_RISCV_FENCE)
        fwp_riscv_translate_integer(decoder);
    else if (operation < FWP_RISCV_LR)
        fwp_riscv_translate_system(decoder);
    else if (operation < FWP_RISCV_FLW)
        fwp_riscv_translate_atomic(decoder);
    else
        fwp_riscv_translate_float(decoder);
}

gboolean fwp_riscv_translate(FwpBuilder *builder)
{
    const FwpRiscv *hart = fwp_riscv(builder->cpu);
    FwpRiscvDecoder decoder = {builder, hart->timing};
    const FwpRiscvInstruction *instruction = &decoder.instruction;

    if (!fetch(builder->cpu->memory, builder->address, &decoder.instruction))
        return FALSE;
    builder->size = instruction->size;
    decoder.d = instruction->rd ? instruction->rd : FWP_DISCARD;
    decoder.a = instruction->rs1 ? instruction->rs1 : FWP_ZERO;
    decoder.b = instruction->rs2 ? instruction->rs2 : FWP_ZERO;

    if (hart->counts_instructions)
        count_instruction(builder, instruction);
    translate(&decoder);
    if (loads_stack_pointer(instruction))
        fwp_emit_constant(builder, FWP_STACK_LOADED, 1);
    builder->cost += hazard_cost(&decoder);
    builder->known &= ~FWP_RISCV_FOLLOWS_AUIPC;
    if (instruction->operation == FWP_RISCV_AUIPC)
        builder->known |= FWP_RISCV_FOLLOWS_AUIPC;
    return TRUE;
}
