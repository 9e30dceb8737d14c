/* Regions as the user writes them. */
#pragma once

#include "backend.h"

extern const FwpOption fwp_option_region, fwp_option_deadline, fwp_option_passes,
    fwp_option_stop_at_miss;

/* For a backend's list. */
#define FWP_REGION_OPTIONS                                                                         \
    &fwp_option_region, &fwp_option_deadline, &fwp_option_passes, &fwp_option_stop_at_miss

/* The recorder calls these: the first adds the regions to @sink before the run, and the second
 * tells the user, after it, of passes that were never seen to end. */
gboolean fwp_options_add_regions(const FwpOptions *options, const FwpProgram *program,
                                 FwpSink *sink, GError **error);
void fwp_run_conclude_regions(FwpRun *run);

/* For a source that cannot see all pre-emption, for the translated @reason. */
void fwp_run_warn_of_net_time(FwpRun *run, const char *reason);
