#include "draw/viewport.h"

#include <math.h>

#define FEWEST_TICKS 8
#define LAST_TICK 0x1000000000000000 /* leaves room to add a view's length to any time in it */
#define FAR_AWAY 1e6

FwpRange fwp_viewport_extent(const FwpSnapshot *snapshot)
{
    return (FwpRange){0, CLAMP(fwp_snapshot_end(snapshot), FEWEST_TICKS - 1, LAST_TICK) + 1};
}

double fwp_viewport_x(const FwpViewport *view, gint64 time)
{
    double x = (double)(time - view->range.from) * view->width / fwp_range_length(view->range);

    return CLAMP(x, -FAR_AWAY, FAR_AWAY);
}

static double ticks_in(const FwpViewport *view, double pixels)
{
    double ticks = pixels * fwp_range_length(view->range) / view->width;

    return CLAMP(ticks, -2.0 * LAST_TICK, 2.0 * LAST_TICK);
}

gint64 fwp_viewport_time(const FwpViewport *view, double x)
{
    return view->range.from + (gint64)floor(ticks_in(view, x));
}

gint64 fwp_viewport_ticks(const FwpViewport *view, double pixels)
{
    return ceil(ticks_in(view, pixels));
}

FwpRange fwp_viewport_fit(FwpRange range, FwpRange extent)
{
    gint64 length = CLAMP(fwp_range_length(range), FEWEST_TICKS, fwp_range_length(extent));
    gint64 from = CLAMP(range.from, extent.from, extent.to - length);

    return (FwpRange){from, from + length};
}

FwpRange fwp_viewport_zoom(const FwpViewport *view, double factor, double x, FwpRange extent)
{
    gint64 before = fwp_range_length(view->range);
    double wanted = factor > 1 ? floor(before / factor) : ceil(before / factor);

    if (wanted >= fwp_range_length(extent))
        return extent;
    gint64 after = MAX(wanted, FEWEST_TICKS);
    gint64 from = view->range.from + llround((before - after) * CLAMP(x / view->width, 0, 1));
    return fwp_viewport_fit((FwpRange){from, from + after}, extent);
}

FwpRange fwp_viewport_pan(const FwpViewport *view, double pixels, FwpRange extent)
{
    gint64 ticks = copysign(fwp_viewport_ticks(view, fabs(pixels)), pixels);

    return fwp_viewport_fit((FwpRange){view->range.from + ticks, view->range.to + ticks}, extent);
}

FwpGrid fwp_viewport_grid(const FwpViewport *view, gint64 step)
{
    gint64 from = view->range.from / step * step;

    return (FwpGrid){from, step, (view->range.to - from + step - 1) / step};
}

FwpRange fwp_grid_bucket(const FwpGrid *grid, guint bucket)
{
    gint64 from = grid->from + bucket * grid->step;

    return (FwpRange){from, from + grid->step};
}
