#include "draw/spans.h"

#include "store/query.h"

#include <math.h>

#define ROWS_PER_PIXEL 4 /* above this, on average, the envelope is cheaper than the rows */

static FwpSpan span_of_row(const FwpTrackInfo *info, const FwpRow *row)
{
    gboolean has_value = info->kind == FWP_TRACK_VARIABLE
                             ? !isnan(fwp_reading_to_double(info->encoding, row->value))
                             : row->value != FWP_UNMEASURED;

    return (FwpSpan){
        .range = {row->time, row->time + MIN(row->span, G_MAXINT64 - row->time)},
        .count = row->count,
        .sum = has_value ? row->value : 0,
        .min = has_value ? row->value : G_MAXINT64,
        .max = has_value ? row->value : G_MININT64,
        .key = row->key,
        .is_row = TRUE,
    };
}

static void join(FwpSpan *crowd, const FwpSpan *span)
{
    if (span->max > crowd->max)
        crowd->key = span->key;
    crowd->range.to = MAX(crowd->range.to, span->range.to);
    crowd->count += span->count;
    crowd->sum += span->sum;
    crowd->min = MIN(crowd->min, span->min);
    crowd->max = MAX(crowd->max, span->max);
    crowd->is_row = FALSE;
}

static FwpSpan *last_span(GArray *spans)
{
    return spans->len ? &g_array_index(spans, FwpSpan, spans->len - 1) : NULL;
}

static GArray *read_rows(const FwpTrack *track, const FwpViewport *view, guint64 first,
                         guint n_rows)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(FwpSpan));
    g_autofree FwpRow *rows = g_new(FwpRow, n_rows);
    const FwpTrackInfo *info = fwp_track_info(track);
    gint64 step = fwp_viewport_ticks(view, 1);

    n_rows = fwp_track_read(track, first, rows, n_rows);
    for (guint i = 0; i < n_rows; i++) {
        FwpSpan span = span_of_row(info, &rows[i]);
        FwpSpan *last = last_span(spans);

        if (span.range.from < view->range.from && span.range.to <= view->range.from)
            continue;
        if (last && last->range.from / step == span.range.from / step &&
            fwp_range_length(last->range) <= 2 * step && fwp_range_length(span.range) <= step)
            join(last, &span);
        else
            g_array_append_val(spans, span);
    }
    return spans;
}

GArray *fwp_spans_read_crowds(const FwpTrack *track, const FwpViewport *view, int width)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(FwpSpan));
    FwpGrid grid = fwp_viewport_grid(view, fwp_viewport_ticks(view, width));
    g_autofree FwpPixel *pixels = g_new(FwpPixel, grid.n_buckets);
    FwpRange covered = {grid.from, fwp_grid_bucket(&grid, grid.n_buckets).from};

    fwp_track_envelope(track, covered, pixels, grid.n_buckets);
    for (guint i = 0; i < grid.n_buckets; i++) {
        const FwpPixel *pixel = &pixels[i];
        FwpSpan span = {
            fwp_grid_bucket(&grid, i), pixel->count, pixel->sum, pixel->min, pixel->max, pixel->key,
        };

        if (pixel->count)
            g_array_append_val(spans, span);
    }
    return spans;
}

GArray *fwp_spans_read(const FwpTrack *track, const FwpViewport *view)
{
    guint64 first = fwp_track_find(track, view->range.from);
    guint64 end = fwp_track_find(track, view->range.to);
    /* Rows that start before the view may reach into it. Only bulk calls overlap one another. */
    guint64 earlier = MIN(first, fwp_track_info(track)->kind == FWP_TRACK_CALLS ? 256 : 1);

    if (end - first > (guint64)view->width * ROWS_PER_PIXEL)
        return fwp_spans_read_crowds(track, view, 1);
    return read_rows(track, view, first - earlier, end - first + earlier);
}

static void add_joining_equal(GArray *spans, const FwpSpan *span)
{
    FwpSpan *last = last_span(spans);

    if (last && last->min == last->max && span->min == last->min && span->max == last->max)
        join(last, span);
    else
        g_array_append_vals(spans, span, 1);
}

/* Fills @gap, in which there is no reading, with the one before it. */
static void hold(GArray *spans, const FwpTrack *track, FwpRange gap)
{
    FwpSpan *last = last_span(spans);
    FwpRow row;

    if (gap.from >= gap.to)
        return;
    if (last && last->min == last->max && last->count == 1) {
        last->range.to = gap.to;
        return;
    }
    guint64 next = fwp_track_find(track, gap.to);
    if (next == 0 || !fwp_track_read(track, next - 1, &row, 1))
        return;
    FwpSpan held = span_of_row(fwp_track_info(track), &row);
    held.range = (FwpRange){last ? gap.from : row.time, gap.to};
    held.count = 0;
    add_joining_equal(spans, &held);
}

GArray *fwp_spans_read_held(const FwpTrack *track, const FwpViewport *view, gint64 end)
{
    g_autoptr(GArray) readings = fwp_spans_read(track, view);
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(FwpSpan));
    gint64 reached = view->range.from;

    for (guint i = 0; i < readings->len; i++) {
        const FwpSpan *span = &g_array_index(readings, FwpSpan, i);

        hold(spans, track, (FwpRange){reached, span->range.from});
        add_joining_equal(spans, span);
        reached = span->range.to;
    }
    hold(spans, track, (FwpRange){reached, MIN(view->range.to, end)});
    return spans;
}
