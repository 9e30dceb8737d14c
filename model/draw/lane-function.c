/* The selected function's own load, on a scale that suits it, however small it is. */
#include "draw/lane.h"
#include "draw/ruler.h"

#include <glib/gi18n.h>
#include <math.h>

#define MARGIN 6
#define SHORTEST_BAR 2

static double share_of(const FwpLoadColumn *column, FwpFunctionId function)
{
    for (guint i = 0; i < column->n_shares; i++) {
        if (column->shares[i].function == function)
            return column->shares[i].share;
    }
    return 0;
}

static void draw(FwpDrawing *drawing, const FwpLaneContext *context, guint track)
{
    g_autoptr(GArray) columns = fwp_lane_load(drawing, context, track);
    double peak = 0;

    for (guint i = 0; i < columns->len; i++) {
        const FwpLoadColumn *column = &g_array_index(columns, FwpLoadColumn, i);
        FwpSpot spot = {
            fwp_drawing_area(drawing, column->range, 0, drawing->height),
            {column->range},
            context->function,
            share_of(column, context->function),
        };

        if (spot.share > 0)
            fwp_drawing_add_spot(drawing, spot);
        peak = MAX(peak, spot.share);
    }
    if (peak == 0)
        return;

    double top = fwp_round_step(MIN(peak, 1));
    g_autofree char *level = g_strdup_printf(_("%g %%"), top * 100);
    fwp_drawing_add_level(drawing, &context->theme, MARGIN, level);
    for (guint i = 0; i < drawing->spots->len; i++) {
        const FwpSpot *spot = &g_array_index(drawing->spots, FwpSpot, i);
        int bar = MAX(SHORTEST_BAR, lround(spot->share / top * (drawing->height - MARGIN)));

        fwp_drawing_add_box(drawing,
                            (FwpArea){spot->area.x, drawing->height - bar, spot->area.width, bar},
                            fwp_palette_function(&context->palette, context->function));
    }
}

static gboolean shows(const FwpTrackInfo *info)
{
    return info->kind == FWP_TRACK_EXECUTION;
}

static char *title(const FwpLaneContext *context, const FwpTrackInfo *info)
{
    return fwp_function_id_name(context->snapshot, context->function);
}

static char *name_spot(const FwpSnapshot *snapshot, const FwpTrackInfo *info, const FwpSpot *spot)
{
    return fwp_function_id_name(snapshot, spot->function);
}

const FwpLaneType fwp_function_lane = {
    .id = "function",
    .height = 30,
    .needs_function = TRUE,
    .has_axis = TRUE,
    .shows = shows,
    .draw = draw,
    .title = title,
    .name_spot = name_spot,
    .explain_spot = fwp_lane_explain_load,
};
