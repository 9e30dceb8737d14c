/* One highlighted source file with its annotation, a legend, and the cursor's line in words. */
#pragma once

#include "annotation.h"

#include <gtk/gtk.h>

#define FWP_TYPE_SOURCE_TEXT (fwp_source_text_get_type())
G_DECLARE_FINAL_TYPE(FwpSourceText, fwp_source_text, FWP, SOURCE_TEXT, GtkBox)

void fwp_source_text_set_source(FwpSourceText *text, const FwpSource *source);
/* NULL shows the bare source. */
void fwp_source_text_set_annotation(FwpSourceText *text, FwpAnnotation *annotation);
/* Lines count from 1. */
void fwp_source_text_go_to_line(FwpSourceText *text, guint line);
