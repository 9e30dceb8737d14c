/* Sets the size of a timeline's pool of samples. It shows only while the recording is sampled. */
#pragma once

#include "view-state.h"

#include <gtk/gtk.h>

GtkWidget *fwp_pool_control_new(FwpViewState *state, GtkWidget *timeline);
