/* Joins the coverage of runs and test binaries by source line. Used by one thread. */
#pragma once

#include "coverage/coverage.h"

typedef struct FwpMerge FwpMerge;

FwpMerge *fwp_merge_new(void);
void fwp_merge_free(FwpMerge *merge);

/* Fails if a source of @snapshot differs from an earlier input's, or if one was sampled and the
 * other counted; the merge is then of no more use. @name is the input's, for errors. */
gboolean fwp_merge_add(FwpMerge *merge, FwpSnapshot *snapshot, const FwpFilter *filter,
                       const char *name, GError **error);

/* Writes a recording of the joined coverage and its sources. */
gboolean fwp_merge_save(const FwpMerge *merge, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpMerge, fwp_merge_free)
