/* SEGGER SystemView: a saved file, or a dump of the target's buffer. */
#include "decode/systemview.h"
#include "file/event-format.h"

#include <glib/gi18n.h>

/* A serial or TCP capture starts with a greeting. */
#define MAX_GREETING 32
#define MAX_HEADER 1024

/* A sync, perhaps the packet that starts a trace, and the one that gives the clocks. */
static gboolean starts_with_sync(const guint8 *at, const guint8 *end)
{
    static const guint8 sync[FWP_SYSTEMVIEW_SYNC_SIZE] = {0};

    at = memmem(at, MIN((gsize)(end - at), MAX_GREETING + sizeof sync), sync, sizeof sync);
    while (at && at < end && *at == 0)
        at++;
    if (at && at < end && *at == FWP_SYSTEMVIEW_TRACE_START) {
        while (++at < end && *at >= 0x80)
            continue;
        at += at < end;
    }
    return at && end - at > 2 && at[0] == FWP_SYSTEMVIEW_INIT && at[1] >= 4 && at[1] <= 20;
}

static FwpSniff sniff(const FwpTraceFile *file, const FwpOptions *options)
{
    static const char product[] = "SystemView";

    if (file->is_folder)
        return FWP_SNIFF_NO;
    if (file->head[0] == ';' &&
        memmem(file->head, MIN(file->head_size, MAX_HEADER), product, strlen(product)))
        return FWP_SNIFF_CERTAIN;
    return starts_with_sync(file->head, file->head + file->head_size) ? FWP_SNIFF_CERTAIN
                                                                      : FWP_SNIFF_NO;
}

static gboolean read_trace(FwpTraceFile *file, FwpRun *run, GError **error)
{
    return fwp_event_file_read(file, run, &fwp_systemview_format, &fwp_systemview_decoder, error);
}

const FwpFormat fwp_systemview_format = {
    "systemview", N_("SystemView"), N_("SEGGER SystemView's tasks, interrupts, markers and logs"),
    sniff,        read_trace,
};
