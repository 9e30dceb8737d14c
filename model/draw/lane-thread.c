/* A task or an interrupt: solid while it runs, and a thin band while it is pre-empted. */
#include "draw/lane.h"

#include <glib/gi18n.h>
#include <math.h>

#define MARGIN 4

static const char role_running[] = "running";
static const char role_active[] = "active";

static void add_activations(FwpDrawing *drawing, const FwpTrack *track, FwpColor color)
{
    g_autoptr(GArray) spans = fwp_spans_read(track, &drawing->view);

    for (guint i = 0; i < spans->len; i++) {
        const FwpSpan *span = &g_array_index(spans, FwpSpan, i);
        FwpArea area = fwp_drawing_area(drawing, span->range, 0, drawing->height);

        /* Where they are a crowd, they hide behind the runs. */
        if (!span->is_row && span->count > 1)
            continue;
        fwp_drawing_add_spot(drawing, (FwpSpot){area, *span, 0, NAN, role_active});
        area.y = drawing->height / 2 - 2;
        area.height = 4;
        fwp_drawing_add_box(drawing, area, fwp_color_fade(color, 0.4));
    }
}

static void add_runs(FwpDrawing *drawing, const FwpTrack *track, FwpColor color)
{
    g_autoptr(GArray) spans = fwp_spans_read(track, &drawing->view);
    double pixel = fwp_viewport_ticks(&drawing->view, 1);

    for (guint i = 0; i < spans->len; i++) {
        const FwpSpan *span = &g_array_index(spans, FwpSpan, i);
        FwpArea area = fwp_drawing_area(drawing, span->range, 0, drawing->height);
        double share = span->is_row ? NAN : span->sum / MAX(pixel, fwp_range_length(span->range));

        fwp_drawing_add_spot(drawing, (FwpSpot){area, *span, 0, share, role_running});
        area.y += MARGIN;
        area.height -= 2 * MARGIN;
        fwp_drawing_add_box(drawing, area, fwp_color_fade(color, fwp_lane_opacity(span)));
    }
}

static void draw(FwpDrawing *drawing, const FwpLaneContext *context, guint track)
{
    const FwpTrack *running = fwp_snapshot_track(context->snapshot, track);
    const FwpTrackInfo *info = fwp_track_info(running);
    const FwpTrack *active = fwp_lane_find_track(context->snapshot, info, FWP_TRACK_ACTIVATIONS);
    FwpColor color = fwp_palette_thread(context->snapshot, info->thread);

    if (active)
        add_activations(drawing, active, color);
    add_runs(drawing, running, color);
}

static gboolean shows(const FwpTrackInfo *info)
{
    return info->kind == FWP_TRACK_RUNNING;
}

static char *title(const FwpLaneContext *context, const FwpTrackInfo *info)
{
    return g_strdup(fwp_snapshot_thread_name(context->snapshot, info->thread));
}

static char *name_spot(const FwpSnapshot *snapshot, const FwpTrackInfo *info, const FwpSpot *spot)
{
    return g_strdup(fwp_snapshot_thread_name(snapshot, info->thread));
}

static void explain_spot(const FwpLaneContext *context, const FwpTrackInfo *info,
                         const FwpSpot *spot, GString *text)
{
    const FwpSpan *span = &spot->span;
    gboolean is_measured = span->min <= span->max;
    long long count = span->count;

    if (spot->role == role_active) {
        g_string_append_printf(text, "\n%s", _("Pre-empted"));
        if (span->is_row && is_measured)
            fwp_lane_explain_length(context, _("Entry to exit"), fwp_range_length(span->range),
                                    text);
        if (is_measured)
            fwp_lane_explain_length(context, _("Net"), span->max, text);
        return;
    }
    if (count > 1) {
        g_string_append_c(text, '\n');
        g_string_append_printf(text, ngettext("%'lld run here", "%'lld runs here", count), count);
    }
    if (is_measured)
        fwp_lane_explain_length(context, count > 1 ? _("Longest") : _("Running"), span->max, text);
}

const FwpLaneType fwp_thread_lane = {
    .id = "thread",
    .height = 20,
    .shows = shows,
    .draw = draw,
    .title = title,
    .name_spot = name_spot,
    .explain_spot = explain_spot,
};
