/* Says what the numbers are (quality, unit, losses) and which filter they are under. */
#pragma once

#include "view-state.h"

#include <gtk/gtk.h>

#define FWP_TYPE_STATUS_BAR (fwp_status_bar_get_type())
G_DECLARE_FINAL_TYPE(FwpStatusBar, fwp_status_bar, FWP, STATUS_BAR, GtkBox)

GtkWidget *fwp_status_bar_new(FwpViewState *state);
