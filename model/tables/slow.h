/* The two passes that the `slow` table sets side by side. */
#pragma once

#include "tables/pass-list.h"

/* Finds the pass that @filter numbers, or else @region's slowest, and one of the median length.
 * FALSE if there is no such pass. */
gboolean fwp_region_find_passes(const FwpSnapshot *snapshot, const FwpFilter *filter,
                                const char *region, FwpPass *slow, FwpPass *median);
