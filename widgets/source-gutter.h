/* The margin of annotated source: each line's time over a heat bar, its count and its coverage. */
#pragma once

#include "annotation.h"

#include <gtksourceview/gtksource.h>

#define FWP_TYPE_SOURCE_GUTTER (fwp_source_gutter_get_type())
G_DECLARE_FINAL_TYPE(FwpSourceGutter, fwp_source_gutter, FWP, SOURCE_GUTTER,
                     GtkSourceGutterRenderer)

FwpSourceGutter *fwp_source_gutter_new(void);
/* NULL hides it. */
void fwp_source_gutter_set_annotation(FwpSourceGutter *gutter, FwpAnnotation *annotation);
/* The widths of its two columns of numbers, for titles to match; 0 for one that is left out. */
void fwp_source_gutter_get_widths(FwpSourceGutter *gutter, int *self, int *count);
