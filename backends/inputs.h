/* Several inputs on one timeline: each is opened as if alone, and then they are merged. */
#pragma once

#include "backend.h"

/* The inputs after the first, and what sets one input apart from the others. */
extern const FwpOption fwp_option_with, fwp_option_offset, fwp_option_input_clock;

#define FWP_INPUTS_OPTIONS &fwp_option_with, &fwp_option_offset, &fwp_option_input_clock

/* Takes the options of fwp_file_backend. */
extern const FwpBackend fwp_inputs_backend;

/* Whether @options need that backend. */
gboolean fwp_inputs_are_wanted(const FwpOptions *options);
/* Adds @paths, which ends with NULL, as further inputs. */
gboolean fwp_inputs_add(FwpOptions *options, char *const *paths, GError **error);
