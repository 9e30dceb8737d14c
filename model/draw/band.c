#include "draw/band.h"

#include <glib/gi18n.h>
#include <math.h>

void fwp_room_widen(FwpRoom *room, FwpArea slice)
{
    FwpArea old = room->growing;
    int top = MAX(old.y, slice.y), bottom = MIN(old.y + old.height, slice.y + slice.height);
    FwpArea wider = {old.x, top, old.width + slice.width, bottom - top};
    gboolean continues = old.x + old.width == slice.x &&
                         fwp_area_fits_caption((FwpArea){0, 0, G_MAXINT, wider.height});

    room->growing = continues ? wider : slice;
    if (room->growing.width > room->best.width && fwp_area_fits_caption(room->growing))
        room->best = room->growing;
}

static int level_of(const FwpDrawing *drawing, double share)
{
    int margin = drawing->height / 14;

    return drawing->height - lround(MIN(share, 1) * (drawing->height - margin));
}

FwpArea fwp_band_area(const FwpDrawing *drawing, FwpRange range, double below, double share)
{
    int top = level_of(drawing, below + share);

    return fwp_drawing_area(drawing, range, top, level_of(drawing, below) - top);
}

void fwp_band_add_levels(FwpDrawing *drawing, const FwpTheme *theme)
{
    fwp_drawing_add_level(drawing, theme, level_of(drawing, 1), _("100 %"));
    if (drawing->height >= 48)
        fwp_drawing_add_level(drawing, theme, level_of(drawing, 0.5), _("50 %"));
}
