/* A stable sort of more items than fit in memory: sorted runs go to a temporary file, and are
 * merged as they are read back. Used by one thread. */
#pragma once

#include <glib.h>

typedef struct FwpSorter FwpSorter;

FwpSorter *fwp_sorter_new(gsize item_size, guint items_per_run, GCompareDataFunc compare);
void fwp_sorter_free(FwpSorter *sorter);

void fwp_sorter_add(FwpSorter *sorter, gconstpointer item);
/* The next item, which lasts until the next call; NULL at the end. Add none after the first call.
 */
gconstpointer fwp_sorter_next(FwpSorter *sorter);
/* The share of the items that has been read back. */
double fwp_sorter_progress(const FwpSorter *sorter);
/* Fails if the temporary file did, so that items are missing. */
gboolean fwp_sorter_check(const FwpSorter *sorter, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpSorter, fwp_sorter_free)
