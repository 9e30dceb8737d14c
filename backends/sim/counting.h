/* What the user chooses to count: the activity, the events and the caches. */
#pragma once

#include "options.h"
#include "sim/engine/meter.h"

typedef struct {
    const char *id, *summary; /* the summary is marked with N_() */
    gboolean has_stalls, has_calls;
} FwpActivity;

/* The default comes first; ends with all zeros. */
extern const FwpActivity fwp_activities[];

extern const FwpOption fwp_option_activity, fwp_option_event, fwp_option_icache, fwp_option_dcache;
#define FWP_COUNTING_OPTIONS                                                                       \
    &fwp_option_activity, &fwp_option_event, &fwp_option_icache, &fwp_option_dcache

typedef struct {
    const FwpActivity *activity;
    FwpMeterConfig meter;
} FwpCounting;

/* @target may be NULL, and must outlive @counting. */
gboolean fwp_counting_read(FwpCounting *counting, const FwpOptions *options,
                           const FwpTarget *target, GError **error);
/* The option that would give @meter the cache that @event needs, or NULL if it can be counted. */
const FwpOption *fwp_counting_lacks(const FwpMeterConfig *meter, FwpSimEvent event);
