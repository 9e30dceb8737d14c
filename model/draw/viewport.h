/* Which ticks are spread over how many pixels. */
#pragma once

#include "store/snapshot.h"

typedef struct {
    FwpRange range; /* never empty */
    int width;      /* at least 1 */
} FwpViewport;

/* Equal buckets that cover a viewport. They start at multiples of @step, so that their contents
 * stay the same while the view pans. */
typedef struct {
    gint64 from, step;
    guint n_buckets;
} FwpGrid;

/* Every tick that can be in view. */
FwpRange fwp_viewport_extent(const FwpSnapshot *snapshot);

/* A time far out of view gives a position that is far out too, but fits an int. */
double fwp_viewport_x(const FwpViewport *view, gint64 time);
/* The tick under @x. */
gint64 fwp_viewport_time(const FwpViewport *view, double x);

/* These give the new range, kept inside @extent and at least a few ticks long. */
FwpRange fwp_viewport_fit(FwpRange range, FwpRange extent);
/* A @factor above 1 zooms in. What is under @x stays there. */
FwpRange fwp_viewport_zoom(const FwpViewport *view, double factor, double x, FwpRange extent);
FwpRange fwp_viewport_pan(const FwpViewport *view, double pixels, FwpRange extent);

/* The ticks in @pixels, rounded up. */
gint64 fwp_viewport_ticks(const FwpViewport *view, double pixels);
FwpGrid fwp_viewport_grid(const FwpViewport *view, gint64 step);
FwpRange fwp_grid_bucket(const FwpGrid *grid, guint bucket);

static inline gint64 fwp_range_length(FwpRange range)
{
    return range.to - range.from;
}

static inline gboolean fwp_range_equal(FwpRange a, FwpRange b)
{
    return a.from == b.from && a.to == b.to;
}
