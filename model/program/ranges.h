/* Sorted arrays of half-open address ranges, which is what a program is flattened into. */
#pragma once

#include <glib.h>

typedef struct {
    guint64 address, end;
    guint value, detail; /* each array says what they mean */
} FwpRange;

GArray *fwp_ranges_new(void);
/* Leaves out an empty range, and joins one that continues the last with the same values. */
void fwp_ranges_append(GArray *ranges, FwpRange range);
/* By address; ranges that start together keep their order. */
void fwp_ranges_sort(GArray *ranges);
/* Sorts @ranges and takes from each what an earlier one covers. */
void fwp_ranges_make_disjoint(GArray *ranges);

/* The rest need sorted, disjoint ranges. */

/* The index of the first range that ends after @address, or the array's length. Works on any
 * elements that begin with an address and an end. */
guint fwp_ranges_search(const GArray *ranges, guint64 address);
gconstpointer fwp_ranges_find(const GArray *ranges, guint64 address);
gboolean fwp_ranges_overlap(const GArray *ranges, guint64 address, guint64 end);
/* Takes what @holes cover out of @ranges. */
void fwp_ranges_subtract(GArray *ranges, const GArray *holes);
/* Adds the parts of @added that @ranges does not cover yet, which is all that @added keeps. */
void fwp_ranges_fill(GArray *ranges, GArray *added);

static inline FwpRange *fwp_range_at(const GArray *ranges, guint index)
{
    return &g_array_index(ranges, FwpRange, index);
}
