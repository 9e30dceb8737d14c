/* What lanes of stacked shares have in common. A band is one key's slices, from left to right. */
#pragma once

#include "draw/drawing.h"

/* The largest rectangle so far that lies wholly in a band, and has room for its name. */
typedef struct {
    FwpArea growing, best;
} FwpRoom;

void fwp_room_widen(FwpRoom *room, FwpArea slice);

/* The slice for a @share, on top of the shares @below. */
FwpArea fwp_band_area(const FwpDrawing *drawing, FwpRange range, double below, double share);
void fwp_band_add_levels(FwpDrawing *drawing, const FwpTheme *theme);
