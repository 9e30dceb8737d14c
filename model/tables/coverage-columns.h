/* What the tables of coverage share. */
#pragma once

#include "coverage/coverage.h"
#include "tables/builder.h"

#define FWP_N_COVERAGE_COLUMNS 14
/* clang-format off */
#define FWP_COVERAGE_COLUMNS                                                                       \
    {"lines", N_("Lines"), FWP_COLUMN_NUMBER},                                                     \
    {"lines_hit", N_("Lines hit"), FWP_COLUMN_NUMBER},                                             \
    {"branches", N_("Branches"), FWP_COLUMN_NUMBER},                                               \
    {"branches_hit", N_("Branches hit"), FWP_COLUMN_NUMBER},                                       \
    {"functions", N_("Functions"), FWP_COLUMN_NUMBER},                                             \
    {"functions_hit", N_("Functions hit"), FWP_COLUMN_NUMBER},                                     \
    {"instructions", N_("Instructions"), FWP_COLUMN_NUMBER},                                       \
    {"instructions_hit", N_("Instructions hit"), FWP_COLUMN_NUMBER},                               \
    {"lines_not_linked", N_("Lines not linked"), FWP_COLUMN_NUMBER},                               \
    {"functions_not_linked", N_("Functions not linked"), FWP_COLUMN_NUMBER},                       \
    {"lines_percent", N_("Lines %"), FWP_COLUMN_PERCENT},                                          \
    {"branches_percent", N_("Branches %"), FWP_COLUMN_PERCENT},                                    \
    {"functions_percent", N_("Functions %"), FWP_COLUMN_PERCENT},                                  \
    {"instructions_percent", N_("Instructions %"), FWP_COLUMN_PERCENT}
/* clang-format on */

/* Fills those columns, from @column on. */
void fwp_table_set_coverage(FwpTable *table, guint column, const FwpCoverage *coverage,
                            const FwpCoverageSum *sum);

/* The word for the `coverage` column. */
const char *fwp_coverage_word(const FwpCoverage *coverage, gboolean is_hit, gboolean is_partial);

/* What a click on the file should show, or 0. */
FwpFunctionId fwp_covered_file_first_function(const FwpCoveredFile *file);
