#include "decode/event-clock.h"

gint64 fwp_event_clock_read(FwpEventClock *clock, FwpEventRecorder *events, guint64 timestamp)
{
    gint64 stamp = (gint64)MIN(timestamp, G_MAXINT64 / 2);

    if (G_UNLIKELY(!clock->is_started)) {
        clock->is_started = TRUE;
        clock->first = clock->last = stamp;
        fwp_event_recorder_set_origin(events, fwp_event_scale(stamp, clock->scale));
    }
    if (clock->last <= G_MAXUINT32 && clock->last - stamp >= clock->least_wrap)
        clock->wraps += (gint64)1 << 32;
    clock->last = stamp;

    gint64 count = stamp + clock->wraps - clock->first;
    gint64 time = count < 0 ? -1 : fwp_event_scale(count, clock->scale);

    if (time < clock->time)
        fwp_event_recorder_misplace(events, clock->time);
    return clock->time = MAX(clock->time, time);
}
