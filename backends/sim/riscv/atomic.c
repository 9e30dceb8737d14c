/* The A extension. With one hart, only a trap or another SC can break a reservation. */
#include "sim/riscv/decoder.h"

static gboolean reserve(FwpCpu *cpu, const FwpOp *op)
{
    fwp_riscv(cpu)->is_reserved = TRUE;
    fwp_riscv(cpu)->reserved_address = cpu->registers[op->a];
    return TRUE;
}

static gboolean store_conditionally(FwpCpu *cpu, const FwpOp *op)
{
    FwpRiscv *hart = fwp_riscv(cpu);
    guint32 address = cpu->registers[op->a];
    gboolean is_reserved = hart->is_reserved && hart->reserved_address == address;

    hart->is_reserved = FALSE;
    if (is_reserved && !fwp_cpu_store(cpu, address, 4, FWP_MUST_BE_ALIGNED, cpu->registers[op->b]))
        return FALSE;
    cpu->registers[op->d] = !is_reserved;
    return TRUE;
}

static guint32 combine(guint32 old, guint32 operand, guint32 operation)
{
    switch (operation) {
    case FWP_RISCV_AMOADD:
        return old + operand;
    case FWP_RISCV_AMOXOR:
        return old ^ operand;
    case FWP_RISCV_AMOAND:
        return old & operand;
    case FWP_RISCV_AMOOR:
        return old | operand;
    case FWP_RISCV_AMOMIN:
        return MIN((gint32)old, (gint32)operand);
    case FWP_RISCV_AMOMAX:
        return MAX((gint32)old, (gint32)operand);
    case FWP_RISCV_AMOMINU:
        return MIN(old, operand);
    case FWP_RISCV_AMOMAXU:
        return MAX(old, operand);
    default:
        return operand;
    }
}

void fwp_riscv_translate_atomic(const FwpRiscvDecoder *decoder)
{
    FwpBuilder *builder = decoder->builder;
    FwpRiscvOperation operation = decoder->instruction.operation;

    builder->cost = decoder->timing->atomic;
    if (operation == FWP_RISCV_SC) {
        fwp_emit_helper(builder, store_conditionally, decoder->d, decoder->a, decoder->b);
        builder->helper_access = (FwpOp){FWP_OP_STORE_8, .a = decoder->a};
        return;
    }
    fwp_emit_immediate(builder, FWP_OP_LOAD_32, FWP_TEMP0, decoder->a, 0)->c = FWP_MUST_BE_ALIGNED;
    if (operation == FWP_RISCV_LR) {
        fwp_emit_helper(builder, reserve, 0, decoder->a, 0);
    } else {
        fwp_emit_constant(builder, FWP_TEMP1, operation);
        fwp_emit_function(builder, combine, FWP_TEMP1, FWP_TEMP0, decoder->b)->c = FWP_TEMP1;
        fwp_emit_immediate(builder, FWP_OP_STORE_32, FWP_TEMP1, decoder->a, 0);
    }
    fwp_emit_move(builder, decoder->d, FWP_TEMP0);
}
