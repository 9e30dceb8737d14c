/* Build against build: the busy time, regions, threads and functions of two recordings, matched by
 * name. May wait for the disk, on any thread. */
#pragma once

#include "tables/table.h"

typedef struct {
    FwpSnapshot *snapshot;
    FwpFilter filter;
} FwpSide;

/* Has no build function; fwp_compare() makes such a table. */
extern const FwpTableType fwp_comparison_table;

/* A row's verdict is "grew", "shrank", "same", "noise", "new" or "gone". It is "failed" instead
 * for the busy time or a region that grew by more than @limit percent, which may be INFINITY, and
 * @n_failed counts those. Rows' functions are those of @newer. Fails if the units differ. */
FwpTable *fwp_compare(const FwpSide *base, const FwpSide *newer, double limit, guint *n_failed,
                      GError **error);

/* For people: the totals, the regions and the @n_others threads and functions that changed
 * most. An array of guint. */
GArray *fwp_comparison_highlights(const FwpTable *comparison, guint n_others);
