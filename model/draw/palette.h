/* The colours that every view shares. They differ in lightness as well as in hue, for colour-blind
 * readers, and stand out on light and dark backgrounds alike. */
#pragma once

#include "tables/function-id.h"

/* From 0 to 1, and laid out like a GdkRGBA. */
typedef struct {
    float red, green, blue, alpha;
} FwpColor;

/* A function has the same colour everywhere. States, such as asleep, and 0 are grey. */
FwpColor fwp_palette_function(FwpFunctionId function);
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
