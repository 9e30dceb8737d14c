/* Limits on a recording's figures, one to a line of a text file:
 *
 *     function pid_step max <= 40us
 *     coverage all lines_percent >= 80
 *
 * That is a table, a pattern for the first column of its rows, a column, and a bound. */
#pragma once

#include "tables/table.h"

typedef struct FwpBudget FwpBudget;

FwpBudget *fwp_budget_read(const char *path, GError **error);
void fwp_budget_free(FwpBudget *budget);

/* A row for each rule, with its worst match. A rule that matches nothing, or an unknown figure,
 * fails, so that a renamed function cannot slip past it. */
FwpTable *fwp_budget_check(const FwpBudget *budget, FwpSnapshot *snapshot, const FwpFilter *filter,
                           guint *n_failed, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpBudget, fwp_budget_free)
