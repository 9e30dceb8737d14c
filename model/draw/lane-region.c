/* A region: a bar for each pass, as high as its net time, and a flag on those that missed their
 * deadline. */
#include "draw/lane.h"
#include "tables/pass-list.h"

#include <glib/gi18n.h>
#include <math.h>

#define FLAG_SIZE 5
#define LOWEST_BAR 3
#define NARROWEST 2

static const char role_miss[] = "miss";

static GArray *read_passes(const FwpSnapshot *snapshot, const char *region, const FwpViewport *view)
{
    g_autoptr(GPtrArray) tracks = fwp_region_tracks(snapshot, &FWP_FILTER_ALL, region);
    GArray *passes = g_array_new(FALSE, FALSE, sizeof(FwpSpan));

    for (guint i = 0; i < tracks->len; i++) {
        g_autoptr(GArray) spans = fwp_spans_read(tracks->pdata[i], view);

        g_array_append_vals(passes, spans->data, spans->len);
    }
    return passes;
}

static void add_bars(FwpDrawing *drawing, const GArray *passes, FwpColor color)
{
    int room = drawing->height - FLAG_SIZE - 2;
    gint64 longest = 1;

    for (guint i = 0; i < passes->len; i++)
        longest = MAX(longest, g_array_index(passes, FwpSpan, i).max);
    for (guint i = 0; i < passes->len; i++) {
        const FwpSpan *span = &g_array_index(passes, FwpSpan, i);
        FwpArea area = fwp_drawing_area(drawing, span->range, 0, drawing->height);
        int height = MAX(LOWEST_BAR, lround((double)MAX(span->max, 0) / (double)longest * room));

        fwp_drawing_add_spot(drawing, (FwpSpot){area, *span, 0, NAN});
        fwp_drawing_add_box(
            drawing,
            (FwpArea){area.x, drawing->height - 1 - height, MAX(area.width, NARROWEST), height},
            color);
    }
}

typedef struct {
    FwpDrawing *drawing;
    double deadline;
    int flagged_x;
} Misses;

static void flag_miss(const FwpPass *pass, gpointer data)
{
    Misses *misses = data;

    if ((double)fwp_range_length(pass->range) <= misses->deadline)
        return;

    FwpArea area = fwp_drawing_area(misses->drawing, pass->range, 0, misses->drawing->height);
    FwpSpan span = {pass->range, 1, (double)pass->net, pass->net, pass->net, .is_row = TRUE};

    if (area.x == misses->flagged_x)
        return;
    misses->flagged_x = area.x;
    fwp_drawing_add_spot(misses->drawing, (FwpSpot){area, span, 0, NAN, role_miss});
    fwp_drawing_add_box(misses->drawing, (FwpArea){area.x, 1, NARROWEST, area.height - 2},
                        fwp_palette_warning());
    fwp_drawing_add_box(misses->drawing,
                        (FwpArea){area.x, 1, MAX(area.width, FLAG_SIZE + NARROWEST), FLAG_SIZE},
                        fwp_palette_warning());
}

/* An envelope keeps only net times, and a deadline is for the gross, so this reads each pass. */
static void add_misses(FwpDrawing *drawing, const FwpSnapshot *snapshot, const char *region)
{
    Misses misses = {drawing, fwp_region_deadline(snapshot, region), G_MININT};
    FwpFilter in_view = FWP_FILTER_ALL;

    if (!isfinite(misses.deadline))
        return;
    in_view.range = drawing->view.range;
    for (guint i = 0; i < drawing->spots->len; i++) {
        const FwpSpan *span = &g_array_index(drawing->spots, FwpSpot, i).span;

        if (span->is_row)
            in_view.range.from = MIN(in_view.range.from, span->range.from);
    }
    fwp_region_visit(snapshot, &in_view, region, flag_miss, &misses);
}

static void draw(FwpDrawing *drawing, const FwpLaneContext *context, guint track)
{
    const char *region = fwp_track_info(fwp_snapshot_track(context->snapshot, track))->name;
    g_autoptr(GArray) passes = read_passes(context->snapshot, region, &drawing->view);

    add_bars(drawing, passes, fwp_palette_line(0));
    add_misses(drawing, context->snapshot, region);
}

static gboolean shows(const FwpTrackInfo *info)
{
    return info->kind == FWP_TRACK_REGION && info->name;
}

static char *title(const FwpLaneContext *context, const FwpTrackInfo *info)
{
    return g_strdup_printf(_("Region %s"), info->name);
}

static char *name_spot(const FwpSnapshot *snapshot, const FwpTrackInfo *info, const FwpSpot *spot)
{
    return g_strdup(info->name);
}

static void explain_spot(const FwpLaneContext *context, const FwpTrackInfo *info,
                         const FwpSpot *spot, GString *text)
{
    const FwpSpan *span = &spot->span;
    long long count = span->count;

    if (spot->role == role_miss)
        g_string_append_printf(text, "\n%s", _("Missed its deadline"));
    if (count > 1) {
        g_string_append_c(text, '\n');
        g_string_append_printf(text, ngettext("%'lld pass here", "%'lld passes here", count),
                               count);
    }
    fwp_lane_explain_length(context, count > 1 ? _("Longest") : _("Net"), span->max, text);
    if (span->is_row)
        fwp_lane_explain_length(context, _("Gross"), fwp_range_length(span->range), text);
}

const FwpLaneType fwp_region_lane = {
    .id = "region",
    .height = 28,
    .shows = shows,
    .draw = draw,
    .title = title,
    .name_spot = name_spot,
    .explain_spot = explain_spot,
};
