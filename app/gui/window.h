/* The main window. It shows one document at a time. */
#pragma once

#include "document.h"

#include <adwaita.h>

#define FWP_TYPE_WINDOW (fwp_window_get_type())
G_DECLARE_FINAL_TYPE(FwpWindow, fwp_window, FWP, WINDOW, AdwApplicationWindow)

FwpWindow *fwp_window_new(GtkApplication *application);

/* Starts @document, after a question if that would drop an unsaved one. The old document stays
 * until the new one has something to show. */
void fwp_window_load(FwpWindow *window, FwpDocument *document);
