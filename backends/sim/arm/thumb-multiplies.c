/* The wide multiplications, those of the DSP extension, and division. */
#include "sim/arm/thumb.h"

static void mul_mla_mls(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint d = fwp_thumb_register(thumb, 8), addend = fwp_thumb_register(thumb, 12);
    guint n = fwp_thumb_register(thumb, 16), m = fwp_thumb_register(thumb, 0);

    if (fwp_thumb_bit(thumb, 4)) {
        fwp_emit(builder, FWP_OP_MULTIPLY_ADD, FWP_TEMP0, n, m)->c = FWP_ZERO;
        fwp_emit(builder, FWP_OP_SUBTRACT, d, addend, FWP_TEMP0);
    } else {
        fwp_emit(builder, FWP_OP_MULTIPLY_ADD, d, n, m)->c =
            addend == FWP_ARM_PC ? FWP_ZERO : addend;
    }
    if (addend != FWP_ARM_PC)
        builder->cost = thumb->timing->multiply_add;
}

static void emit_long_product(FwpThumb *thumb, guint low, guint high)
{
    fwp_emit(thumb->builder,
             fwp_thumb_bit(thumb, 21) ? FWP_OP_MULTIPLY_LONG : FWP_OP_MULTIPLY_LONG_SIGNED, low,
             fwp_thumb_register(thumb, 16), fwp_thumb_register(thumb, 0))
        ->c = high;
}

static void smull_umull(FwpThumb *thumb)
{
    emit_long_product(thumb, fwp_thumb_register(thumb, 12), fwp_thumb_register(thumb, 8));
    thumb->builder->cost = thumb->timing->multiply_long;
}

/* Adds the registers @high and @low to the instruction's pair. */
static void emit_accumulate(FwpThumb *thumb, guint low, guint high)
{
    FwpBuilder *builder = thumb->builder;
    guint d_low = fwp_thumb_register(thumb, 12), d_high = fwp_thumb_register(thumb, 8);

    fwp_emit(builder, FWP_OP_ADD, d_low, d_low, low);
    fwp_emit(builder, FWP_OP_ADD, d_high, d_high, high);
    fwp_emit(builder, FWP_OP_IS_BELOW, FWP_TEMP3, d_low, low);
    fwp_emit(builder, FWP_OP_ADD, d_high, d_high, FWP_TEMP3);
    builder->cost = thumb->timing->multiply_add_long;
}

static void smlal_umlal(FwpThumb *thumb)
{
    emit_long_product(thumb, FWP_TEMP0, FWP_TEMP1);
    emit_accumulate(thumb, FWP_TEMP0, FWP_TEMP1);
}

static void umaal(FwpThumb *thumb)
{
    guint high = fwp_thumb_register(thumb, 8);

    emit_long_product(thumb, FWP_TEMP0, FWP_TEMP1);
    fwp_emit_move(thumb->builder, FWP_TEMP2, high);
    fwp_emit_constant(thumb->builder, high, 0);
    emit_accumulate(thumb, FWP_TEMP0, FWP_TEMP1);
    emit_accumulate(thumb, FWP_TEMP2, FWP_ZERO);
}

/* Of the register whose field is at @low. Returns @d. */
static guint emit_half(FwpThumb *thumb, guint d, guint low, gboolean is_top)
{
    fwp_emit(thumb->builder, FWP_OP_EXTRACT_SIGNED, d, fwp_thumb_register(thumb, low),
             is_top ? 0 : 16)
        ->immediate = 16;
    return d;
}

static void emit_half_product(FwpThumb *thumb, guint d, gboolean is_top_of_n, gboolean is_top_of_m)
{
    emit_half(thumb, FWP_TEMP2, 16, is_top_of_n);
    emit_half(thumb, FWP_TEMP3, 0, is_top_of_m);
    fwp_emit(thumb->builder, FWP_OP_MULTIPLY_ADD, d, FWP_TEMP2, FWP_TEMP3)->c = FWP_ZERO;
}

/* Into the first two temporaries; the second is negated if @subtracts. */
static void emit_two_products(FwpThumb *thumb, gboolean subtracts)
{
    gboolean exchanges = fwp_thumb_bit(thumb, 4);

    emit_half_product(thumb, FWP_TEMP0, FALSE, exchanges);
    emit_half_product(thumb, FWP_TEMP1, TRUE, !exchanges);
    if (subtracts)
        fwp_emit(thumb->builder, FWP_OP_SUBTRACT, FWP_TEMP1, FWP_ZERO, FWP_TEMP1);
}

static guint32 sum_overflows(guint32 a, guint32 b, guint32 c)
{
    gint64 sum = (gint64)(gint32)a + (gint32)b + (gint32)c;

    return sum != (gint32)sum;
}

/* The result is TEMP0, @other and the addend; Q is set if it does not fit. */
static void emit_checked_sum(FwpThumb *thumb, guint other)
{
    FwpBuilder *builder = thumb->builder;
    guint addend = fwp_thumb_addend(thumb, 12);

    if (addend != FWP_ZERO || other != FWP_ZERO) {
        fwp_emit_function(builder, sum_overflows, FWP_TEMP2, FWP_TEMP0, other)->c = addend;
        fwp_emit(builder, FWP_OP_OR, FWP_ARM_Q, FWP_ARM_Q, FWP_TEMP2);
        fwp_emit(builder, FWP_OP_ADD, FWP_TEMP0, FWP_TEMP0, other);
    }
    fwp_emit(builder, FWP_OP_ADD, fwp_thumb_register(thumb, 8), FWP_TEMP0, addend);
}

static void smlaxy(FwpThumb *thumb)
{
    emit_half_product(thumb, FWP_TEMP0, fwp_thumb_bit(thumb, 5), fwp_thumb_bit(thumb, 4));
    emit_checked_sum(thumb, FWP_ZERO);
}

static void smlad_smlsd(FwpThumb *thumb)
{
    emit_two_products(thumb, fwp_thumb_bit(thumb, 22));
    emit_checked_sum(thumb, FWP_TEMP1);
}

static gint64 signed_product(guint32 a, guint32 b)
{
    return (gint64)(gint32)a * (gint32)b;
}

static guint32 middle_of_product(guint32 a, guint32 b, guint32 c)
{
    return signed_product(a, b) >> 16;
}

static void smlawy(FwpThumb *thumb)
{
    fwp_emit_function(thumb->builder, middle_of_product, FWP_TEMP0, fwp_thumb_register(thumb, 16),
                      emit_half(thumb, FWP_TEMP0, 0, fwp_thumb_bit(thumb, 4)));
    emit_checked_sum(thumb, FWP_ZERO);
}

static guint32 top_of_product(guint32 a, guint32 b, guint32 rounding)
{
    return (signed_product(a, b) + rounding) >> 32;
}

static guint32 top_of_negated_product(guint32 a, guint32 b, guint32 rounding)
{
    return (rounding - signed_product(a, b)) >> 32;
}

static void smmla_smmls(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint rounding = fwp_emit_constant(builder, FWP_TEMP0, fwp_thumb_bit(thumb, 4) << 31);

    fwp_emit_function(builder, fwp_thumb_bit(thumb, 21) ? top_of_negated_product : top_of_product,
                      FWP_TEMP0, fwp_thumb_register(thumb, 16), fwp_thumb_register(thumb, 0))
        ->c = rounding;
    fwp_emit(builder, FWP_OP_ADD, fwp_thumb_register(thumb, 8), FWP_TEMP0,
             fwp_thumb_addend(thumb, 12));
}

static void emit_accumulate_signed(FwpThumb *thumb, guint word)
{
    fwp_emit_immediate(thumb->builder, FWP_OP_SHIFT_SIGNED, FWP_TEMP2, word, 31);
    emit_accumulate(thumb, word, FWP_TEMP2);
}

static void smlalxy(FwpThumb *thumb)
{
    emit_half_product(thumb, FWP_TEMP0, fwp_thumb_bit(thumb, 5), fwp_thumb_bit(thumb, 4));
    emit_accumulate_signed(thumb, FWP_TEMP0);
}

static void smlald_smlsld(FwpThumb *thumb)
{
    emit_two_products(thumb, fwp_thumb_bit(thumb, 20));
    emit_accumulate_signed(thumb, FWP_TEMP0);
    emit_accumulate_signed(thumb, FWP_TEMP1);
}

static guint32 magnitude(guint32 value)
{
    return (gint32)value < 0 ? -value : value;
}

/* The divider ends early when the quotient is short, so its time grows with the quotient's bits. */
static guint32 unsigned_stall(guint32 dividend, guint32 divisor, guint32 longest)
{
    if (divisor == 0 || dividend < divisor)
        return 0;

    guint n_bits = __builtin_clz(divisor) - __builtin_clz(dividend) + 1;
    return (n_bits * longest + 31) / 32;
}

static guint32 signed_stall(guint32 dividend, guint32 divisor, guint32 longest)
{
    return unsigned_stall(magnitude(dividend), magnitude(divisor), longest);
}

static gboolean run_division(FwpCpu *cpu, const FwpOp *op)
{
    FwpArm *arm = fwp_arm(cpu);
    guint32 dividend = cpu->registers[op->a], divisor = cpu->registers[op->b];
    gboolean is_unsigned = op->c;

    if (divisor == 0 && (arm->ccr & FWP_ARM_CCR_TRAP_DIVISION))
        return fwp_arm_fault(arm, FWP_ARM_DIVISION_BY_ZERO, cpu->pc, 0);
    if (divisor == 0)
        cpu->registers[op->d] = 0;
    else if (is_unsigned)
        cpu->registers[op->d] = dividend / divisor;
    else
        cpu->registers[op->d] = (gint64)(gint32)dividend / (gint32)divisor;
    return TRUE;
}

static void sdiv_udiv(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint n = fwp_thumb_register(thumb, 16), m = fwp_thumb_register(thumb, 0);
    gboolean is_unsigned = fwp_thumb_bit(thumb, 21);

    builder->longest_stall = thumb->timing->longest_divide - thumb->timing->divide;
    fwp_emit_constant(builder, FWP_TEMP0, builder->longest_stall);
    fwp_emit_function(builder, is_unsigned ? unsigned_stall : signed_stall, FWP_TEMP0, n, m)->c =
        FWP_TEMP0;
    fwp_emit_helper(builder, run_division, fwp_thumb_register(thumb, 8), n, m)->c = is_unsigned;
    fwp_emit(builder, FWP_OP_STALL, 0, FWP_TEMP0, 0);
    builder->cost = thumb->timing->divide;
}

const FwpThumbEncoding fwp_thumb_multiplies[] = {
    {"11111 0110 000 nnnn  aaaa dddd 000s mmmm", FWP_ARM_MAINLINE, mul_mla_mls},
    {"11111 0111 0u0 nnnn  llll hhhh 0000 mmmm", FWP_ARM_MAINLINE, smull_umull},
    {"11111 0111 1u0 nnnn  llll hhhh 0000 mmmm", FWP_ARM_MAINLINE, smlal_umlal},
    {"11111 0111 0u1 nnnn  1111 dddd 1111 mmmm", FWP_ARM_RICH_BASELINE, sdiv_udiv},
    {"11111 0110 001 nnnn  aaaa dddd 00nm mmmm", FWP_ARM_DSP, smlaxy},
    {"11111 0110 010 nnnn  aaaa dddd 000x mmmm", FWP_ARM_DSP, smlad_smlsd},
    {"11111 0110 100 nnnn  aaaa dddd 000x mmmm", FWP_ARM_DSP, smlad_smlsd},
    {"11111 0110 011 nnnn  aaaa dddd 000m mmmm", FWP_ARM_DSP, smlawy},
    {"11111 0110 101 nnnn  aaaa dddd 000r mmmm", FWP_ARM_DSP, smmla_smmls},
    {"11111 0110 110 nnnn  aaaa dddd 000r mmmm", FWP_ARM_DSP, smmla_smmls},
    {"11111 0111 100 nnnn  llll hhhh 10nm mmmm", FWP_ARM_DSP, smlalxy},
    {"11111 0111 10s nnnn  llll hhhh 110x mmmm", FWP_ARM_DSP, smlald_smlsld},
    {"11111 0111 110 nnnn  llll hhhh 0110 mmmm", FWP_ARM_DSP, umaal},
    {0},
};
