#include "sim/arm/fpu.h"

#define HALF_SIGN 0x8000U
#define HALF_LARGEST 0x7fffU /* in the alternative format, which has no infinity and no NaN */
#define HALF_DOUBLING 0x400U

static FwpFloatFormat format_of(const FwpOp *op)
{
    return op->c & FWP_FPU_DOUBLE ? FWP_DOUBLE : FWP_SINGLE;
}

static FwpRounding rounding_of(const FwpCpu *cpu, const FwpOp *op)
{
    guint rounding = op->c & FWP_FPU_ROUNDING;

    return rounding == FWP_FPU_ROUND_BY_MODE ? cpu->floats.rounding : rounding;
}

static guint64 get(const FwpCpu *cpu, FwpFloatFormat format, guint index)
{
    const guint32 *r = &cpu->registers[index];

    return format == FWP_DOUBLE ? (guint64)r[1] << 32 | r[0] : r[0];
}

static gboolean put(FwpCpu *cpu, FwpFloatFormat format, guint index, guint64 value)
{
    cpu->registers[index] = value;
    if (format == FWP_DOUBLE)
        cpu->registers[index + 1] = value >> 32;
    return TRUE;
}

static gboolean passes_nans(FwpCpu *cpu)
{
    return !(fwp_arm(cpu)->fpu.modes & FWP_ARM_FPSCR_DEFAULT_NAN);
}

/* A NaN result is the first signalling operand made quiet, or else the first quiet one. */
static guint64 with_nan_of(FwpCpu *cpu, FwpFloatFormat format, guint64 result, guint64 first,
                           guint64 second, guint64 third)
{
    const guint64 operands[] = {first, second, third};

    if (!fwp_float_is_nan(format, result) || !passes_nans(cpu))
        return result;
    for (guint i = 0; i < G_N_ELEMENTS(operands); i++)
        if (fwp_float_is_signalling(format, operands[i]))
            return operands[i] | fwp_float_quiet_bit(format);
    for (guint i = 0; i < G_N_ELEMENTS(operands); i++)
        if (fwp_float_is_nan(format, operands[i]))
            return operands[i];
    return result;
}

static guint64 fuse(FwpCpu *cpu, FwpFloatFormat format, guint64 a, guint64 b, guint64 addend)
{
    FwpFloatState scratch = cpu->floats;
    guint64 result = fwp_float_fuse(&cpu->floats, format, a, b, addend);

    /* Infinity times zero outranks a quiet addend. */
    if (fwp_float_is_nan(format, addend) && !fwp_float_is_signalling(format, addend) &&
        !fwp_float_is_nan(format, a) && !fwp_float_is_nan(format, b) &&
        fwp_float_is_nan(format, fwp_float_multiply(&scratch, format, a, b)))
        return result;
    return with_nan_of(cpu, format, result, addend, a, b);
}

gboolean fwp_fpu_arithmetic(FwpCpu *cpu, const FwpOp *op)
{
    gboolean is_double = op->code >= FWP_OP_DOUBLE_ADD;
    FwpFloatFormat format = is_double ? FWP_DOUBLE : FWP_SINGLE;
    guint64 a = get(cpu, format, op->a), b = get(cpu, format, op->b), result;

    switch (op->code - (is_double ? FWP_OP_DOUBLE_ADD - FWP_OP_FLOAT_ADD : 0)) {
    case FWP_OP_FLOAT_ADD:
        result = fwp_float_add(&cpu->floats, format, a, b);
        break;
    case FWP_OP_FLOAT_SUBTRACT:
        result = fwp_float_add(&cpu->floats, format, a, b ^ fwp_float_sign(format));
        break;
    case FWP_OP_FLOAT_MULTIPLY:
        result = fwp_float_multiply(&cpu->floats, format, a, b);
        break;
    case FWP_OP_FLOAT_DIVIDE:
        result = fwp_float_divide(&cpu->floats, format, a, b);
        break;
    default:
        return put(cpu, format, op->d, fuse(cpu, format, a, b, get(cpu, format, op->c)));
    }
    return put(cpu, format, op->d, with_nan_of(cpu, format, result, a, b, 0));
}

gboolean fwp_fpu_square_root(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    guint64 a = get(cpu, format, op->a);
    guint64 root = fwp_float_square_root(&cpu->floats, format, a);

    return put(cpu, format, op->d, with_nan_of(cpu, format, root, a, 0, 0));
}

gboolean fwp_fpu_compare(FwpCpu *cpu, const FwpOp *op)
{
    static const guint32 nzcv[] = {
        [FWP_FLOAT_LESS] = 0x8,
        [FWP_FLOAT_EQUAL] = 0x6,
        [FWP_FLOAT_GREATER] = 0x2,
        [FWP_FLOAT_UNORDERED] = 0x3,
    };
    FwpFloatFormat format = format_of(op);
    FwpFloatOrder order = fwp_float_compare(&cpu->floats, format, get(cpu, format, op->a),
                                            get(cpu, format, op->b), op->c & FWP_FPU_SIGNALS);

    cpu->registers[op->d] = nzcv[order] << 28;
    return TRUE;
}

gboolean fwp_fpu_extreme(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    guint64 a = get(cpu, format, op->a), b = get(cpu, format, op->b);
    guint64 result = fwp_float_extreme(&cpu->floats, format, a, b, !(op->c & FWP_FPU_LESSER));

    if (fwp_float_is_signalling(format, a) || fwp_float_is_signalling(format, b))
        result = fwp_float_default_nan(format);
    return put(cpu, format, op->d, with_nan_of(cpu, format, result, a, b, 0));
}

gboolean fwp_fpu_round(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    guint8 before = cpu->floats.flags;
    guint64 a = get(cpu, format, op->a);
    guint64 whole = fwp_float_round(&cpu->floats, format, a, rounding_of(cpu, op));

    if (!(op->c & FWP_FPU_SIGNALS))
        cpu->floats.flags &= before | ~FWP_FLOAT_INEXACT;
    return put(cpu, format, op->d, with_nan_of(cpu, format, whole, a, 0, 0));
}

/* A NaN keeps its sign and the top of its payload. */
static guint64 convert(FwpCpu *cpu, FwpFloatFormat to, FwpFloatFormat from, guint64 a)
{
    guint64 result = fwp_float_convert(&cpu->floats, to, from, a);

    if (fwp_float_is_nan(from, a) && passes_nans(cpu))
        result |=
            a << (64 - from) >> (64 - to) | (a & fwp_float_sign(from) ? fwp_float_sign(to) : 0);
    return result;
}

gboolean fwp_fpu_change_precision(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat from = format_of(op), to = from == FWP_DOUBLE ? FWP_SINGLE : FWP_DOUBLE;

    return put(cpu, to, op->d, convert(cpu, to, from, get(cpu, from, op->a)));
}

static gboolean has_alternative_halves(FwpCpu *cpu)
{
    return (fwp_arm(cpu)->fpu.modes & FWP_ARM_FPSCR_ALTERNATIVE_HALF) != 0;
}

static guint half_shift(const FwpOp *op)
{
    return op->c & FWP_FPU_TOP ? 16 : 0;
}

gboolean fwp_fpu_from_half(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    guint16 half = cpu->registers[op->a] >> half_shift(op);
    guint64 doublings =
        has_alternative_halves(cpu) && (half & ~HALF_SIGN) >= fwp_float_infinity(FWP_HALF);

    return put(cpu, format, op->d,
               convert(cpu, format, FWP_HALF, half - doublings * HALF_DOUBLING) +
                   (doublings << format));
}

/* A value that overflows the usual format is converted at half its size. */
static guint32 to_alternative_half(FwpCpu *cpu, FwpFloatFormat format, guint64 a)
{
    guint32 sign = a & fwp_float_sign(format) ? HALF_SIGN : 0;
    gboolean is_finite = (a & ~fwp_float_sign(format)) < fwp_float_infinity(format);

    for (guint64 halvings = 0; is_finite && halvings < 2; halvings++) {
        FwpFloatState state = cpu->floats;

        state.flags = 0;

        guint32 half = fwp_float_convert(&state, FWP_HALF, format, a - (halvings << format));
        if (!(state.flags & FWP_FLOAT_OVERFLOW)) {
            cpu->floats.flags |= state.flags;
            return half + halvings * HALF_DOUBLING;
        }
    }
    cpu->floats.flags |= FWP_FLOAT_INVALID;
    return sign | (fwp_float_is_nan(format, a) ? 0 : HALF_LARGEST);
}

gboolean fwp_fpu_to_half(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    guint64 a = get(cpu, format, op->a);
    guint32 half = has_alternative_halves(cpu) ? to_alternative_half(cpu, format, a)
                                               : convert(cpu, FWP_HALF, format, a);

    cpu->registers[op->d] =
        fwp_merge_lanes(cpu->registers[op->d], half << half_shift(op), 0xffffU << half_shift(op));
    return TRUE;
}

static gint64 integer_mask(const FwpOp *op)
{
    return op->c & FWP_FPU_SHORT ? G_MAXUINT16 : G_MAXUINT32;
}

static gint64 lowest_integer(const FwpOp *op)
{
    return op->c & FWP_FPU_SIGNED ? ~(integer_mask(op) >> 1) : 0;
}

gboolean fwp_fpu_from_integer(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    guint8 mode = cpu->floats.rounding;
    gint64 lowest = lowest_integer(op);
    gint64 value = ((cpu->registers[op->a] - lowest) & integer_mask(op)) + lowest;

    cpu->floats.rounding = rounding_of(cpu, op);
    put(cpu, format, op->d, fwp_float_from_integer(&cpu->floats, format, value, -op->b));
    cpu->floats.rounding = mode;
    return TRUE;
}

gboolean fwp_fpu_to_integer(FwpCpu *cpu, const FwpOp *op)
{
    FwpFloatFormat format = format_of(op);
    gint64 lowest = lowest_integer(op);
    gint64 value = fwp_float_to_integer(&cpu->floats, format, get(cpu, format, op->a), op->b,
                                        rounding_of(cpu, op), lowest, lowest + integer_mask(op));

    return put(cpu, op->c & FWP_FPU_FIXED ? format : FWP_SINGLE, op->d, value);
}
