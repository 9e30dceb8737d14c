/* RV32I and M: arithmetic, loads and stores, branches and jumps. */
#include "sim/riscv/decoder.h"

#define LONGEST_DIVISION 32 /* beyond the shortest */

static guint32 multiply_high_mixed(guint32 a, guint32 b, guint32 c)
{
    return ((gint64)(gint32)a * b) >> 32;
}

static guint32 divide_signed(guint32 a, guint32 b, guint32 c)
{
    return b ? (gint64)(gint32)a / (gint32)b : -1;
}

static guint32 divide_unsigned(guint32 a, guint32 b, guint32 c)
{
    return b ? a / b : G_MAXUINT32;
}

static guint32 remainder_signed(guint32 a, guint32 b, guint32 c)
{
    return b ? (gint64)(gint32)a % (gint32)b : a;
}

static guint32 remainder_unsigned(guint32 a, guint32 b, guint32 c)
{
    return b ? a % b : a;
}

typedef struct Rule Rule;

struct Rule {
    void (*emit)(const FwpRiscvDecoder *decoder, const Rule *rule);
    FwpOpCode code;
    FwpFunctionOp function;
};

static void with_immediate(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    fwp_emit_immediate(decoder->builder, rule->code, decoder->d, decoder->a,
                       decoder->instruction.immediate);
}

static void with_register(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    fwp_emit(decoder->builder, rule->code, decoder->d, decoder->a, decoder->b)->c = FWP_ZERO;
}

static void shift(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    fwp_emit(decoder->builder, rule->code, decoder->d, decoder->a, decoder->b)->immediate = 31;
}

static void with_function(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    fwp_emit_function(decoder->builder, rule->function, decoder->d, decoder->a, decoder->b);
}

static void add_immediate(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    if (decoder->a == FWP_ZERO)
        fwp_emit_constant(decoder->builder, decoder->d, decoder->instruction.immediate);
    else
        with_immediate(decoder, rule);
}

static void auipc(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    fwp_emit_constant(decoder->builder, decoder->d,
                      decoder->builder->address + decoder->instruction.immediate);
}

static void store(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    fwp_emit_immediate(decoder->builder, rule->code, decoder->b, decoder->a,
                       decoder->instruction.immediate);
}

static void multiply_high(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    if (rule->function)
        with_function(decoder, rule);
    else
        fwp_emit(decoder->builder, rule->code, FWP_TEMP0, decoder->a, decoder->b)->c = decoder->d;
    decoder->builder->cost = decoder->timing->multiply_high;
}

static void divide(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    FwpBuilder *builder = decoder->builder;

    fwp_emit(builder, FWP_OP_LEADING_ZEROS, FWP_TEMP0, decoder->b, 0);
    fwp_emit(builder, FWP_OP_STALL, 0, FWP_TEMP0, 0);
    with_function(decoder, rule);
    builder->cost = decoder->timing->divide;
    builder->longest_stall = LONGEST_DIVISION;
}

static void branch(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    FwpBuilder *builder = decoder->builder;
    guint32 target = builder->address + decoder->instruction.immediate;
    FwpOp *op = fwp_emit_exit(builder, rule->code, FWP_EXIT_BRANCH, target);

    op->a = decoder->a;
    op->b = decoder->b;
    builder->cost = decoder->timing->branch + fwp_riscv_refill_cost(decoder, target);
}

/* Keeping the return address makes a jump a call, whether in ra or, as for millicode, in t0. */
static gboolean keep_return_address(const FwpRiscvDecoder *decoder)
{
    FwpBuilder *builder = decoder->builder;

    if (decoder->d != FWP_DISCARD)
        fwp_emit_constant(builder, decoder->d, builder->address + builder->size);
    builder->cost = decoder->timing->jump;
    return decoder->d != FWP_DISCARD;
}

static void jump_to(const FwpRiscvDecoder *decoder, guint32 target)
{
    fwp_emit_exit(decoder->builder, FWP_OP_EXIT,
                  keep_return_address(decoder) ? FWP_EXIT_CALL : FWP_EXIT_BRANCH, target);
}

static void jal(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    guint32 target = decoder->builder->address + decoder->instruction.immediate;

    jump_to(decoder, target);
    decoder->builder->cost += fwp_riscv_refill_cost(decoder, target);
}

static void jalr(const FwpRiscvDecoder *decoder, const Rule *rule)
{
    FwpBuilder *builder = decoder->builder;
    guint32 offset = decoder->instruction.immediate;

    /* With an AUIPC before it, it is a direct jump of long range. */
    if (builder->known & FWP_RISCV_FOLLOWS_AUIPC) {
        FwpRiscvInstruction upper = fwp_riscv_instruction_at(builder->cpu, builder->address - 4);

        if (upper.rd == decoder->a) {
            jump_to(decoder, (builder->address - 4 + upper.immediate + offset) & ~1U);
            return;
        }
    }
    if (offset != 0)
        fwp_emit_immediate(builder, FWP_OP_ADD_I, FWP_TEMP0, decoder->a, offset);
    fwp_emit_immediate(builder, FWP_OP_AND_I, FWP_TEMP0, offset ? FWP_TEMP0 : decoder->a, ~1U);
    fwp_emit_exit(builder, FWP_OP_EXIT_INDIRECT,
                  keep_return_address(decoder) ? FWP_EXIT_INDIRECT_CALL : FWP_EXIT_JUMP, 0)
        ->a = FWP_TEMP0;
}

static const Rule rules[] = {
    [FWP_RISCV_LUI] = {add_immediate},
    [FWP_RISCV_AUIPC] = {auipc},
    [FWP_RISCV_JAL] = {jal},
    [FWP_RISCV_JALR] = {jalr},
    [FWP_RISCV_BEQ] = {branch, FWP_OP_EXIT_IF_SAME},
    [FWP_RISCV_BNE] = {branch, FWP_OP_EXIT_IF_DIFFERENT},
    [FWP_RISCV_BLT] = {branch, FWP_OP_EXIT_IF_LESS},
    [FWP_RISCV_BGE] = {branch, FWP_OP_EXIT_IF_NOT_LESS},
    [FWP_RISCV_BLTU] = {branch, FWP_OP_EXIT_IF_BELOW},
    [FWP_RISCV_BGEU] = {branch, FWP_OP_EXIT_IF_NOT_BELOW},
    [FWP_RISCV_LB] = {with_immediate, FWP_OP_LOAD_8_SIGNED},
    [FWP_RISCV_LH] = {with_immediate, FWP_OP_LOAD_16_SIGNED},
    [FWP_RISCV_LW] = {with_immediate, FWP_OP_LOAD_32},
    [FWP_RISCV_LBU] = {with_immediate, FWP_OP_LOAD_8},
    [FWP_RISCV_LHU] = {with_immediate, FWP_OP_LOAD_16},
    [FWP_RISCV_SB] = {store, FWP_OP_STORE_8},
    [FWP_RISCV_SH] = {store, FWP_OP_STORE_16},
    [FWP_RISCV_SW] = {store, FWP_OP_STORE_32},
    [FWP_RISCV_ADDI] = {add_immediate, FWP_OP_ADD_I},
    [FWP_RISCV_SLTI] = {with_immediate, FWP_OP_IS_LESS_I},
    [FWP_RISCV_SLTIU] = {with_immediate, FWP_OP_IS_BELOW_I},
    [FWP_RISCV_XORI] = {with_immediate, FWP_OP_XOR_I},
    [FWP_RISCV_ORI] = {with_immediate, FWP_OP_OR_I},
    [FWP_RISCV_ANDI] = {with_immediate, FWP_OP_AND_I},
    [FWP_RISCV_SLLI] = {with_immediate, FWP_OP_SHIFT_LEFT},
    [FWP_RISCV_SRLI] = {with_immediate, FWP_OP_SHIFT_RIGHT},
    [FWP_RISCV_SRAI] = {with_immediate, FWP_OP_SHIFT_SIGNED},
    [FWP_RISCV_ADD] = {with_register, FWP_OP_ADD},
    [FWP_RISCV_SUB] = {with_register, FWP_OP_SUBTRACT},
    [FWP_RISCV_SLL] = {shift, FWP_OP_SHIFT_LEFT_BY},
    [FWP_RISCV_SLT] = {with_register, FWP_OP_IS_LESS},
    [FWP_RISCV_SLTU] = {with_register, FWP_OP_IS_BELOW},
    [FWP_RISCV_XOR] = {with_register, FWP_OP_XOR},
    [FWP_RISCV_SRL] = {shift, FWP_OP_SHIFT_RIGHT_BY},
    [FWP_RISCV_SRA] = {shift, FWP_OP_SHIFT_SIGNED_BY},
    [FWP_RISCV_OR] = {with_register, FWP_OP_OR},
    [FWP_RISCV_AND] = {with_register, FWP_OP_AND},
    [FWP_RISCV_MUL] = {with_register, FWP_OP_MULTIPLY_ADD},
    [FWP_RISCV_MULH] = {multiply_high, FWP_OP_MULTIPLY_LONG_SIGNED},
    [FWP_RISCV_MULHSU] = {multiply_high, .function = multiply_high_mixed},
    [FWP_RISCV_MULHU] = {multiply_high, FWP_OP_MULTIPLY_LONG},
    [FWP_RISCV_DIV] = {divide, .function = divide_signed},
    [FWP_RISCV_DIVU] = {divide, .function = divide_unsigned},
    [FWP_RISCV_REM] = {divide, .function = remainder_signed},
    [FWP_RISCV_REMU] = {divide, .function = remainder_unsigned},
};

void fwp_riscv_translate_integer(const FwpRiscvDecoder *decoder)
{
    const Rule *rule = &rules[decoder->instruction.operation];

    rule->emit(decoder, rule);
}
