/* The common case, on the host's FPU. When rounding is to nearest, nothing is flushed and INEXACT
 * is already raised, a result that is neither tiny, infinite nor a NaN can raise no new flag, so
 * the host's result is all there is to know. */
#pragma once

#include "sim/float/float.h"

#include <float.h>
#include <math.h>

static inline gboolean fwp_float_may_be_quick(const FwpFloatState *state)
{
    return (state->flags & FWP_FLOAT_INEXACT) && !(state->rounding | state->flushes_to_zero);
}

/* @zero_is_exact says that a zero cannot have come from an underflow. */
static inline gboolean fwp_single_is_ordinary(float result, gboolean zero_is_exact)
{
    return G_LIKELY(fabsf(result) > FLT_MIN) ? fabsf(result) <= FLT_MAX
                                             : result == 0 && zero_is_exact;
}

static inline gboolean fwp_double_is_ordinary(double result, gboolean zero_is_exact)
{
    return G_LIKELY(fabs(result) > DBL_MIN) ? fabs(result) <= DBL_MAX
                                            : result == 0 && zero_is_exact;
}

static inline float fwp_single_at(const guint32 *registers)
{
    float value;

    memcpy(&value, registers, sizeof value);
    return value;
}

static inline double fwp_double_at(const guint32 *registers)
{
    double value;

    memcpy(&value, registers, sizeof value);
    return value;
}
