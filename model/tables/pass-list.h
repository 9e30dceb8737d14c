/* The passes through a recording's regions. */
#pragma once

#include "tables/table.h"

typedef struct {
    const FwpTrackInfo *info;
    FwpRange range;
    gint64 net, gross; /* in time, or in the filter's event */
} FwpPass;

/* The names of the regions. The caller frees the array. */
GPtrArray *fwp_snapshot_regions(const FwpSnapshot *snapshot);
/* In ticks; infinite where there is none. */
double fwp_region_deadline(const FwpSnapshot *snapshot, const char *region);

/* The tracks of @region that @filter lets through. The caller frees the array. */
GPtrArray *fwp_region_tracks(const FwpSnapshot *snapshot, const FwpFilter *filter,
                             const char *region);

/* @is_estimated is set if the event's rows do not end where the pass does. */
FwpPass fwp_pass_measure(const FwpSnapshot *snapshot, const FwpFilter *filter,
                         const FwpTrackInfo *info, const FwpRow *row, gboolean *is_estimated);

/* Calls @visit for each of @region's passes that @filter lets through, track by track. Returns the
 * quality of their figures. */
FwpQuality fwp_region_visit(const FwpSnapshot *snapshot, const FwpFilter *filter,
                            const char *region, void (*visit)(const FwpPass *pass, gpointer data),
                            gpointer data);

/* The number, from 1, of @region's pass that lasts for just @range; 0 if there is none. */
guint64 fwp_region_pass_at(const FwpSnapshot *snapshot, const char *region, FwpRange range);

/* Reorders @values so that the one at @rank is where sorting would put it, and returns it. */
gint64 fwp_select_rank(gint64 *values, gsize n_values, gsize rank);
