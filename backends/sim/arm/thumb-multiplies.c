/* The wide multiplications, and division. */
#include "sim/arm/thumb.h"

#define LONGEST_DIVISION_STALL 10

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

static void smlal_umlal(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint low = fwp_thumb_register(thumb, 12), high = fwp_thumb_register(thumb, 8);

    emit_long_product(thumb, FWP_TEMP0, FWP_TEMP1);
    fwp_emit(builder, FWP_OP_ADD, low, low, FWP_TEMP0);
    fwp_emit(builder, FWP_OP_ADD, high, high, FWP_TEMP1);
    fwp_emit(builder, FWP_OP_IS_BELOW, FWP_TEMP2, low, FWP_TEMP0);
    fwp_emit(builder, FWP_OP_ADD, high, high, FWP_TEMP2);
    builder->cost = thumb->timing->multiply_add_long;
}

static guint32 magnitude(guint32 value)
{
    return (gint32)value < 0 ? -value : value;
}

/* The divider ends early when the quotient is short, so its time grows with the quotient's bits. */
static guint32 unsigned_stall(guint32 dividend, guint32 divisor, guint32 c)
{
    if (divisor == 0 || dividend < divisor)
        return 0;

    guint n_bits = __builtin_clz(divisor) - __builtin_clz(dividend) + 1;
    return (n_bits * LONGEST_DIVISION_STALL + 31) / 32;
}

static guint32 signed_stall(guint32 dividend, guint32 divisor, guint32 c)
{
    return unsigned_stall(magnitude(dividend), magnitude(divisor), 0);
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

    fwp_emit_function(builder, is_unsigned ? unsigned_stall : signed_stall, FWP_TEMP0, n, m);
    fwp_emit_helper(builder, run_division, fwp_thumb_register(thumb, 8), n, m)->c = is_unsigned;
    fwp_emit(builder, FWP_OP_STALL, 0, FWP_TEMP0, 0);
    builder->cost = thumb->timing->divide;
    builder->longest_stall = LONGEST_DIVISION_STALL;
}

const FwpThumbEncoding fwp_thumb_multiplies[] = {
    {"11111 0110 000 nnnn  aaaa dddd 000s mmmm", FWP_ARM_MAINLINE, mul_mla_mls},
    {"11111 0111 0u0 nnnn  llll hhhh 0000 mmmm", FWP_ARM_MAINLINE, smull_umull},
    {"11111 0111 1u0 nnnn  llll hhhh 0000 mmmm", FWP_ARM_MAINLINE, smlal_umlal},
    {"11111 0111 0u1 nnnn  1111 dddd 1111 mmmm", FWP_ARM_MAINLINE, sdiv_udiv},
    {0},
};
