/* Operands are taken apart into wide integers, worked on exactly, and rounded in one place. Bits
 * that are shifted out leave a 1 in the lowest place, which is all that rounding needs of them. */
#include "sim/float/float.h"

#include <math.h>

typedef unsigned __int128 Wide;

#define TOP_BIT 125 /* leaves room for a carry */

typedef enum {
    ZERO,
    FINITE,
    INFINITE,
    NOT_A_NUMBER,
} Kind;

/* A finite one is digits × 2^exponent. */
typedef struct {
    Kind kind;
    gboolean is_negative;
    int exponent;
    Wide digits;
} Number;

static int highest_bit(Wide digits)
{
    return digits >> 64 ? 127 - __builtin_clzll(digits >> 64) : 63 - __builtin_clzll(digits);
}

static Number normalised(Number number, int top_bit)
{
    int shift = top_bit - highest_bit(number.digits);

    number.digits <<= shift;
    number.exponent -= shift;
    return number;
}

static Wide shift_right_sticky(Wide digits, int shift)
{
    if (shift >= 128)
        return digits != 0;
    return digits >> shift | (digits >> shift << shift != digits);
}

/* Of the lowest digit of a subnormal. */
static int lowest_exponent(FwpFloatFormat format)
{
    return 1 - (int)(fwp_float_infinity(format) >> format >> 1) - (int)format;
}

static gboolean flushes(const FwpFloatState *state, FwpFloatFormat format)
{
    return state->flushes_to_zero && format != FWP_HALF;
}

static Number unpack(FwpFloatState *state, FwpFloatFormat format, guint64 bits)
{
    guint64 magnitude = bits & (fwp_float_sign(format) - 1);
    int biased = (int)(magnitude >> format);
    int scale = MAX(biased - 1, 0);
    Number number = {FINITE, magnitude != bits, lowest_exponent(format) + scale,
                     magnitude - ((guint64)scale << format)};

    if (magnitude >= fwp_float_infinity(format)) {
        number.kind = fwp_float_is_nan(format, bits) ? NOT_A_NUMBER : INFINITE;
        state->flags |= fwp_float_is_signalling(format, bits) ? FWP_FLOAT_INVALID : 0;
    } else if (magnitude == 0 || (biased == 0 && flushes(state, format))) {
        number = (Number){ZERO, number.is_negative};
        state->flags |= magnitude ? FWP_FLOAT_INPUT_FLUSHED : 0;
    }
    return number;
}

static Number invalid(FwpFloatState *state)
{
    state->flags |= FWP_FLOAT_INVALID;
    return (Number){NOT_A_NUMBER};
}

/* @rest is in quarters: 1 is below a half, and 3 above. */
static gboolean rounds_away(FwpRounding rounding, gboolean is_negative, gboolean is_odd, guint rest)
{
    switch (rounding) {
    case FWP_ROUND_NEAREST_EVEN:
        return rest + is_odd > 2;
    case FWP_ROUND_NEAREST_AWAY:
        return rest >= 2;
    default:
        return rest != 0 && rounding == (is_negative ? FWP_ROUND_DOWN : FWP_ROUND_UP);
    }
}

/* The magnitude as a multiple of 2^@exponent, which must fit. */
static guint64 round_to(Number number, int exponent, FwpRounding rounding, gboolean *is_inexact)
{
    int shift = exponent - 2 - number.exponent;
    Wide quarters = shift > 0 ? shift_right_sticky(number.digits, shift) : number.digits << -shift;
    guint64 whole = quarters >> 2;

    *is_inexact = (quarters & 3) != 0;
    return whole + rounds_away(rounding, number.is_negative, (whole & 1) != 0, quarters & 3);
}

static guint64 pack_finite(FwpFloatState *state, FwpFloatFormat format, Number number)
{
    int lowest = lowest_exponent(format);
    int exponent = number.exponent + highest_bit(number.digits) - (int)format;
    gboolean is_tiny = exponent < lowest, is_inexact;

    if (is_tiny && flushes(state, format)) {
        state->flags |= FWP_FLOAT_UNDERFLOW;
        return 0;
    }
    if (exponent == lowest - 1 && !state->is_tiny_before_rounding)
        is_tiny = round_to(number, exponent, state->rounding, &is_inexact) >> format < 2;
    exponent = MAX(exponent, lowest);

    /* The leading digit, and any carry out of it, add themselves to the exponent's field. */
    Wide magnitude = ((Wide)(exponent - lowest) << format) +
                     round_to(number, exponent, state->rounding, &is_inexact);
    if (magnitude >= fwp_float_infinity(format)) {
        state->flags |= FWP_FLOAT_OVERFLOW | FWP_FLOAT_INEXACT;
        return fwp_float_infinity(format) - !rounds_away(state->rounding, number.is_negative, 0, 3);
    }
    if (is_inexact)
        state->flags |= FWP_FLOAT_INEXACT | (is_tiny ? FWP_FLOAT_UNDERFLOW : 0);
    return magnitude;
}

static guint64 pack(FwpFloatState *state, FwpFloatFormat format, Number number)
{
    guint64 sign = number.is_negative ? fwp_float_sign(format) : 0;

    switch (number.kind) {
    case ZERO:
        return sign;
    case FINITE:
        return sign | pack_finite(state, format, number);
    case INFINITE:
        return sign | fwp_float_infinity(format);
    default:
        return fwp_float_default_nan(format);
    }
}

static Number cancelled(const FwpFloatState *state)
{
    return (Number){ZERO, state->rounding == FWP_ROUND_DOWN};
}

static Number finite_sum(const FwpFloatState *state, Number x, Number y)
{
    x = normalised(x, TOP_BIT);
    y = normalised(y, TOP_BIT);

    gboolean is_x_larger = x.exponent != y.exponent ? x.exponent > y.exponent : x.digits > y.digits;
    Number result = is_x_larger ? x : y, smaller = is_x_larger ? y : x;
    Wide aligned = shift_right_sticky(smaller.digits, result.exponent - smaller.exponent);

    result.digits += x.is_negative == y.is_negative ? aligned : -aligned;
    return result.digits ? result : cancelled(state);
}

static Number sum(FwpFloatState *state, Number x, Number y)
{
    if (x.kind != y.kind)
        return x.kind > y.kind ? x : y;
    if (x.kind == FINITE)
        return finite_sum(state, x, y);
    if (x.kind == NOT_A_NUMBER || x.is_negative == y.is_negative)
        return x;
    return x.kind == ZERO ? cancelled(state) : invalid(state);
}

static Number product(FwpFloatState *state, Number x, Number y)
{
    Kind kind = MAX(x.kind, y.kind);
    gboolean has_zero = x.kind == ZERO || y.kind == ZERO;

    if (has_zero && kind == INFINITE)
        return invalid(state);
    return (Number){has_zero && kind == FINITE ? ZERO : kind, x.is_negative != y.is_negative,
                    x.exponent + y.exponent, x.digits * y.digits};
}

static Number quotient(FwpFloatState *state, Number x, Number y)
{
    gboolean is_negative = x.is_negative != y.is_negative;

    if (x.kind == NOT_A_NUMBER || y.kind == NOT_A_NUMBER)
        return (Number){NOT_A_NUMBER};
    if (x.kind == FINITE && y.kind == ZERO)
        state->flags |= FWP_FLOAT_DIVISION_BY_ZERO;
    if (x.kind != y.kind)
        return (Number){x.kind > y.kind ? INFINITE : ZERO, is_negative};
    if (x.kind != FINITE)
        return invalid(state);
    x = normalised(x, TOP_BIT);
    return (Number){FINITE, is_negative, x.exponent - y.exponent,
                    x.digits / y.digits | (x.digits % y.digits != 0)};
}

static Number root(FwpFloatState *state, Number x)
{
    if (x.is_negative && (x.kind == FINITE || x.kind == INFINITE))
        return invalid(state);
    if (x.kind != FINITE)
        return x;
    x = normalised(x, TOP_BIT - 1);
    if (x.exponent % 2 != 0)
        x = normalised(x, TOP_BIT);

    /* One step of Newton's method from the host's root is right, or just above. */
    guint64 estimate = (guint64)sqrt((double)x.digits);
    guint64 digits = (estimate + x.digits / estimate) / 2;
    while ((Wide)digits * digits > x.digits)
        digits--;
    return (Number){FINITE, FALSE, x.exponent / 2, digits | ((Wide)digits * digits != x.digits)};
}

guint64 fwp_float_add(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b)
{
    return pack(state, format, sum(state, unpack(state, format, a), unpack(state, format, b)));
}

guint64 fwp_float_multiply(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b)
{
    return pack(state, format, product(state, unpack(state, format, a), unpack(state, format, b)));
}

guint64 fwp_float_divide(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b)
{
    return pack(state, format, quotient(state, unpack(state, format, a), unpack(state, format, b)));
}

guint64 fwp_float_fuse(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b, guint64 c)
{
    Number exact = product(state, unpack(state, format, a), unpack(state, format, b));

    return pack(state, format, sum(state, exact, unpack(state, format, c)));
}

guint64 fwp_float_square_root(FwpFloatState *state, FwpFloatFormat format, guint64 a)
{
    return pack(state, format, root(state, unpack(state, format, a)));
}

/* An integer that sorts as the number does. */
static gint64 rank(FwpFloatFormat format, guint64 bits, Number number)
{
    gint64 magnitude = number.kind == ZERO ? 0 : (gint64)(bits & (fwp_float_sign(format) - 1));

    return number.is_negative ? -magnitude : magnitude;
}

FwpFloatOrder fwp_float_compare(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b,
                                gboolean signals)
{
    Number x = unpack(state, format, a), y = unpack(state, format, b);
    gint64 first = rank(format, a, x), second = rank(format, b, y);

    if (x.kind != NOT_A_NUMBER && y.kind != NOT_A_NUMBER)
        return FWP_FLOAT_EQUAL + (first > second) - (first < second);
    state->flags |= signals ? FWP_FLOAT_INVALID : 0;
    return FWP_FLOAT_UNORDERED;
}

guint64 fwp_float_extreme(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b,
                          gboolean wants_greater)
{
    Number x = unpack(state, format, a), y = unpack(state, format, b);
    gboolean is_greater = rank(format, a, x) - x.is_negative > rank(format, b, y) - y.is_negative;

    if (x.kind == NOT_A_NUMBER || y.kind == NOT_A_NUMBER)
        return pack(state, format, x.kind == NOT_A_NUMBER ? y : x);
    return pack(state, format, is_greater == (wants_greater != 0) ? x : y);
}

guint64 fwp_float_convert(FwpFloatState *state, FwpFloatFormat to, FwpFloatFormat from, guint64 a)
{
    return pack(state, to, unpack(state, from, a));
}

guint64 fwp_float_from_integer(FwpFloatState *state, FwpFloatFormat format, gint64 value,
                               int exponent)
{
    guint64 magnitude = value < 0 ? -(guint64)value : (guint64)value;

    return pack(state, format, (Number){value ? FINITE : ZERO, value < 0, exponent, magnitude});
}

gint64 fwp_float_to_integer(FwpFloatState *state, FwpFloatFormat format, guint64 a, int exponent,
                            FwpRounding rounding, gint64 lowest, gint64 highest)
{
    Number x = unpack(state, format, a);
    gboolean is_inexact;

    if (x.kind == ZERO)
        return 0;
    if (x.kind == FINITE && x.exponent + exponent + highest_bit(x.digits) < 62) {
        gint64 magnitude = (gint64)round_to(x, -exponent, rounding, &is_inexact);
        gint64 value = x.is_negative ? -magnitude : magnitude;

        if (value >= lowest && value <= highest) {
            state->flags |= is_inexact ? FWP_FLOAT_INEXACT : 0;
            return value;
        }
    }
    state->flags |= FWP_FLOAT_INVALID;
    return x.kind == NOT_A_NUMBER ? 0 : x.is_negative ? lowest : highest;
}

guint64 fwp_float_round(FwpFloatState *state, FwpFloatFormat format, guint64 a,
                        FwpRounding rounding)
{
    Number x = unpack(state, format, a);

    if (x.kind == FINITE && x.exponent < 0) {
        gboolean is_inexact;
        guint64 whole = round_to(x, 0, rounding, &is_inexact);

        x = (Number){whole ? FINITE : ZERO, x.is_negative, 0, whole};
        state->flags |= is_inexact ? FWP_FLOAT_INEXACT : 0;
    }
    return pack(state, format, x);
}
