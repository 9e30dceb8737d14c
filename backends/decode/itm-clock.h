/* Adds up ITM timestamps to the time since the capture began. */
#pragma once

#include "decode/itm.h"
#include "decode/swo-survey.h"

/* Set the first two members, and zero the rest. */
typedef struct {
    FwpItmTimestamps timestamps; /* the kind that is followed */
    guint prescaler;             /* of local ones */
    gint64 now;

    guint64 low, low_mask; /* the global counter's low bits, and which of them are known */
    guint64 high;          /* its other bits, carried on from the last that were sent */
    gboolean knows_high;
} FwpItmClock;

gboolean fwp_itm_clock_take_global(FwpItmClock *clock, const FwpItmPacket *packet);

/* Takes a timestamp of any kind. TRUE means that the packets before it happened at @clock->now. */
static inline gboolean fwp_itm_clock_take(FwpItmClock *clock, const FwpItmPacket *packet)
{
    if (packet->kind != FWP_ITM_LOCAL_TIME)
        return fwp_itm_clock_take_global(clock, packet);
    if (clock->timestamps != FWP_ITM_LOCAL_TIMESTAMPS)
        return FALSE;
    clock->now += (gint64)packet->value * clock->prescaler;
    return TRUE;
}
