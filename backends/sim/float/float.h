/* IEEE 754 arithmetic on bit patterns, with exact results and flags, for any architecture.
 *
 * Every NaN that comes out is the default one, which is positive and quiet with no payload, and a
 * signalling operand raises INVALID. An architecture that passes NaNs on picks one afterwards.
 * Subtraction and the negated forms are made by flipping fwp_float_sign() in an operand.
 *
 * The common case needs none of this: see quick.h, and the FWP_OP_FLOAT ops that are made of it. */
#pragma once

#include <glib.h>

/* Each is its number of fraction bits. A value has no bits above its sign. */
typedef enum {
    FWP_HALF = 10,
    FWP_SINGLE = 23,
    FWP_DOUBLE = 52,
} FwpFloatFormat;

typedef enum {
    FWP_ROUND_NEAREST_EVEN,
    FWP_ROUND_TO_ZERO,
    FWP_ROUND_DOWN,
    FWP_ROUND_UP,
    FWP_ROUND_NEAREST_AWAY,
} FwpRounding;

enum {
    FWP_FLOAT_INVALID = 1 << 0,
    FWP_FLOAT_DIVISION_BY_ZERO = 1 << 1,
    FWP_FLOAT_OVERFLOW = 1 << 2,
    FWP_FLOAT_UNDERFLOW = 1 << 3,
    FWP_FLOAT_INEXACT = 1 << 4,
    FWP_FLOAT_INPUT_FLUSHED = 1 << 7,
};

typedef struct {
    guint8 flags;           /* only ever added to */
    guint8 rounding;        /* an FwpRounding */
    guint8 flushes_to_zero; /* subnormal operands and results, other than halves */
    guint8 is_tiny_before_rounding;
} FwpFloatState;

typedef enum {
    FWP_FLOAT_LESS,
    FWP_FLOAT_EQUAL,
    FWP_FLOAT_GREATER,
    FWP_FLOAT_UNORDERED,
} FwpFloatOrder;

guint64 fwp_float_add(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b);
guint64 fwp_float_multiply(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b);
guint64 fwp_float_divide(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b);
/* a × b + c, rounded once. Infinity times zero is invalid even if @c is a quiet NaN. */
guint64 fwp_float_fuse(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b,
                       guint64 c);
guint64 fwp_float_square_root(FwpFloatState *state, FwpFloatFormat format, guint64 a);
/* With @signals, a quiet NaN is invalid too. */
FwpFloatOrder fwp_float_compare(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b,
                                gboolean signals);
/* The lesser or greater, with -0 below +0. Of a number and any NaN, it is the number. */
guint64 fwp_float_extreme(FwpFloatState *state, FwpFloatFormat format, guint64 a, guint64 b,
                          gboolean wants_greater);

guint64 fwp_float_convert(FwpFloatState *state, FwpFloatFormat to, FwpFloatFormat from, guint64 a);
/* @value × 2^@exponent. */
guint64 fwp_float_from_integer(FwpFloatState *state, FwpFloatFormat format, gint64 value,
                               int exponent);
/* @a × 2^@exponent. Outside the range, which lies within ±2^62, it is invalid and gives the nearer
 * end. A NaN is invalid and gives 0. */
gint64 fwp_float_to_integer(FwpFloatState *state, FwpFloatFormat format, guint64 a, int exponent,
                            FwpRounding rounding, gint64 lowest, gint64 highest);
/* To a whole number in the same format; raises INEXACT if that changes it. */
guint64 fwp_float_round(FwpFloatState *state, FwpFloatFormat format, guint64 a,
                        FwpRounding rounding);

static inline guint64 fwp_float_sign(FwpFloatFormat format)
{
    return G_GUINT64_CONSTANT(1) << (format == FWP_SINGLE ? 31 : format == FWP_DOUBLE ? 63 : 15);
}

static inline guint64 fwp_float_infinity(FwpFloatFormat format)
{
    return fwp_float_sign(format) - (G_GUINT64_CONSTANT(1) << format);
}

static inline guint64 fwp_float_quiet_bit(FwpFloatFormat format)
{
    return G_GUINT64_CONSTANT(1) << (format - 1);
}

static inline guint64 fwp_float_default_nan(FwpFloatFormat format)
{
    return fwp_float_infinity(format) | fwp_float_quiet_bit(format);
}

static inline gboolean fwp_float_is_nan(FwpFloatFormat format, guint64 a)
{
    return (a & ~fwp_float_sign(format)) > fwp_float_infinity(format);
}

static inline gboolean fwp_float_is_signalling(FwpFloatFormat format, guint64 a)
{
    return fwp_float_is_nan(format, a) && !(a & fwp_float_quiet_bit(format));
}
