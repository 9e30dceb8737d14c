/* A button that limits the view state to the time when a variable had a value, or to a region's
 * passes. It hides while the recording has neither. Its suggestions activate the actions
 * "win.only-when" and "win.only-during". */
#pragma once

#include "view-state.h"

#include <adwaita.h>

#define FWP_TYPE_STATE_FILTER (fwp_state_filter_get_type())
G_DECLARE_FINAL_TYPE(FwpStateFilter, fwp_state_filter, FWP, STATE_FILTER, GtkBox)

GtkWidget *fwp_state_filter_new(FwpViewState *state);
