/* One highlighted source file with its annotation, a legend, and the cursor's line in words.
 * It emits "moved" when the cursor or the selection does, and a click with Ctrl activates the
 * action "source.follow". */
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
/* @direction is 1 or -1. FALSE if there is no such line. */
gboolean fwp_source_text_go_to_uncovered(FwpSourceText *text, int direction);
void fwp_source_text_start_search(FwpSourceText *text);

/* The lines of the selection's two ends; they are equal when nothing is selected. */
void fwp_source_text_get_lines(FwpSourceText *text, guint *first, guint *last);
/* The identifier at the cursor and then the others of its line. The caller frees the list. */
GStrv fwp_source_text_names(FwpSourceText *text);
