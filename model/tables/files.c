#include "tables/coverage-columns.h"

#include <glib/gi18n.h>

enum {
    FILE_NAME,
    FIRST_SUM,
    N_COLUMNS = FIRST_SUM + FWP_N_COVERAGE_COLUMNS
};

static const FwpColumn columns[N_COLUMNS] = {
    {"file", N_("File"), FWP_COLUMN_PATH},
    FWP_COVERAGE_COLUMNS,
};

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(FwpCoverage) coverage = fwp_coverage_of(snapshot, filter);

    fwp_coverage_apply_exclusions(coverage, snapshot);
    fwp_table_set_quality(table, coverage->quality);
    for (guint i = 0; i < coverage->files->len; i++) {
        const FwpCoveredFile *file = coverage->files->pdata[i];
        FwpCoverageSum sum = {0};

        fwp_coverage_sum_file(&sum, file);
        fwp_table_add_row(table, file->number, fwp_covered_file_first_function(file));
        fwp_table_set_text(table, FILE_NAME, file->path);
        fwp_table_set_coverage(table, FIRST_SUM, coverage, &sum);
    }
}

const FwpTableType fwp_files_table = {
    .id = "files",
    .title = N_("Files"),
    .summary = N_("Lines, branches and functions that ran in each source file"),
    .columns = columns,
    .n_columns = N_COLUMNS,
    .build = build,
};
