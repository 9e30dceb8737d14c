/* The ticks and the recorded events between the two ends of the view state's range. */
#pragma once

#include "view-state.h"

#include <adwaita.h>

#define FWP_TYPE_CLOCK (fwp_clock_get_type())
G_DECLARE_FINAL_TYPE(FwpClock, fwp_clock, FWP, CLOCK, AdwBin)

GtkWidget *fwp_clock_new(FwpViewState *state);
