/* 95 % intervals for sampled shares.
 *
 * Samples that come in bursts, or in step with a task, say less than independent ones would. So the
 * range is cut into a fixed number of blocks, and a share's spread between them tells how many
 * independent samples it is worth. The cost is that of a table for each block. */
#pragma once

#include "tables/profile.h"

typedef struct FwpIntervals FwpIntervals;

typedef enum {
    FWP_SHARE_SELF,
    FWP_SHARE_TOTAL,
} FwpShareKind;

/* Adds up one @block as the table does its whole range. */
typedef void (*FwpBlockFold)(FwpIntervals *intervals, const FwpSnapshot *snapshot,
                             const FwpFilter *block);

/* NULL unless @profile, which was made with @filter, is sampled. */
FwpIntervals *fwp_intervals_new(const FwpProfile *profile, const FwpFilter *filter,
                                FwpBlockFold fold);
void fwp_intervals_free(FwpIntervals *intervals);

/* For a fold. @key is a row's; @group tells wholes apart, where there is one for each core. */
void fwp_intervals_add_part(FwpIntervals *intervals, guint64 key, FwpShareKind kind, gint64 amount);
void fwp_intervals_add_whole(FwpIntervals *intervals, guint group, gint64 amount);

/* Fills @column and the next with the newest row's bounds. Does nothing without @intervals. */
void fwp_table_set_interval(FwpTable *table, guint column, const FwpIntervals *intervals,
                            FwpShareKind kind, guint group);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpIntervals, fwp_intervals_free)
