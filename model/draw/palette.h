/* The colours that every view shares. They differ in lightness as well as in hue, for colour-blind
 * readers, and stand out on light and dark backgrounds alike. */
#pragma once

#include "tables/function-id.h"

/* From 0 to 1, and laid out like a GdkRGBA. */
typedef struct {
    float red, green, blue, alpha;
} FwpColor;

#define FWP_N_OWN_COLORS 24

/* The functions of a recording that have a colour to themselves. It starts as all zeros. */
typedef struct {
    FwpFunctionId owners[FWP_N_OWN_COLORS];
} FwpPalette;

/* Gives those colours to the hottest functions. One that stays among them in a later snapshot
 * keeps its colour. May wait for the disk. */
void fwp_palette_rank(FwpPalette *palette, FwpSnapshot *snapshot);

/* A function has the same colour everywhere. States, such as asleep, and 0 are grey. */
FwpColor fwp_palette_function(const FwpPalette *palette, FwpFunctionId function);
/* For anything else that is numbered: neighbouring numbers are far apart. */
FwpColor fwp_palette_series(guint64 number);
/* The same, from the colours that are strong enough for a thin line. */
FwpColor fwp_palette_line(guint number);
FwpColor fwp_palette_thread(const FwpSnapshot *snapshot, FwpKey thread);
FwpColor fwp_palette_warning(void);

gboolean fwp_color_equal(FwpColor a, FwpColor b);
FwpColor fwp_color_fade(FwpColor color, double opacity);
/* How @color looks on an opaque @background. */
FwpColor fwp_color_over(FwpColor color, FwpColor background);
/* Black or white, whichever reads better on @background. */
FwpColor fwp_color_text_on(FwpColor background);
