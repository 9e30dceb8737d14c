/* Where the time, or the chosen event, went: the totals by site that the tables fold further. */
#pragma once

#include "tables/table.h"

typedef struct {
    const FwpSite *site;
    guint core;
    gint64 count;  /* executions, or samples */
    gint64 amount; /* in the profile's unit */
} FwpCost;

typedef struct {
    const FwpSnapshot *snapshot;
    GArray *costs; /* of FwpCost; a site may come more than once */
    gint64 total;
    const char *unit; /* NULL when the recording has no profile at all */
    FwpQuality quality;
    gboolean is_counted;       /* every instruction is counted, so what is not here did not run */
    gboolean lacks_conditions; /* of conditional instructions other than branches */
    gboolean is_exclusive;     /* its sites tell no call paths */
} FwpProfile;

FwpProfile *fwp_profile_new(const FwpSnapshot *snapshot, const FwpFilter *filter);
void fwp_profile_free(FwpProfile *profile);

/* One instruction's part of a cost. */
typedef struct {
    guint64 address;
    gint64 count, not_taken, amount;
    gint64 line_amount; /* of a bucket that starts here: it is the line's, not the instruction's */
} FwpShare;

/* Replaces the contents of @shares. The cost's site must be code. */
void fwp_profile_share(const FwpProfile *profile, const FwpCost *cost, GArray *shares);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpProfile, fwp_profile_free)
