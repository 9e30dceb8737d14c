/* Chooses what the tables and the source gutter count: time, or one of the recorded events. It is
 * hidden while the recording has none. */
#pragma once

#include "view-state.h"

#include <gtk/gtk.h>

GtkWidget *fwp_measure_chooser_new(FwpViewState *state);
