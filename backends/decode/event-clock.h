/* Turns an event trace's timestamps into times that start at 0 and never go back. */
#pragma once

#include "decode/event-recorder.h"

/* Start with all zeros but for the first two. */
typedef struct {
    double scale;      /* units of the recording to one count */
    gint64 least_wrap; /* a timestamp that fits 32 bits and falls by this much has wrapped */
    gboolean is_started;
    gint64 first, last; /* timestamps; @last is as the trace gave it */
    gint64 wraps;       /* what they add to it */
    gint64 time;        /* the latest */
} FwpEventClock;

/* Rounds, and stays within the times that a recording holds. */
static inline gint64 fwp_event_scale(gint64 count, double scale)
{
    const double limit = (double)((gint64)1 << 61);
    double scaled = (double)count * scale + 0.5;

    return scale == 1 && count < (gint64)limit ? count : (gint64)MIN(scaled, limit);
}

/* Tells @events of the origin, and of timestamps that come too early. */
gint64 fwp_event_clock_read(FwpEventClock *clock, FwpEventRecorder *events, guint64 timestamp);
