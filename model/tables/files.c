#include "tables/builder.h"
#include "tables/coverage.h"

#include <glib/gi18n.h>

enum {
    FILE_NAME,
    LINES,
    LINES_HIT,
    BRANCHES,
    BRANCHES_HIT,
    FUNCTIONS,
    FUNCTIONS_HIT,
    LINES_PERCENT,
    BRANCHES_PERCENT,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [FILE_NAME] = {"file", N_("File"), FWP_COLUMN_PATH},
    [LINES] = {"lines", N_("Lines"), FWP_COLUMN_NUMBER},
    [LINES_HIT] = {"lines_hit", N_("Lines hit"), FWP_COLUMN_NUMBER},
    [BRANCHES] = {"branches", N_("Branches"), FWP_COLUMN_NUMBER},
    [BRANCHES_HIT] = {"branches_hit", N_("Branches hit"), FWP_COLUMN_NUMBER},
    [FUNCTIONS] = {"functions", N_("Functions"), FWP_COLUMN_NUMBER},
    [FUNCTIONS_HIT] = {"functions_hit", N_("Functions hit"), FWP_COLUMN_NUMBER},
    [LINES_PERCENT] = {"lines_percent", N_("Lines %"), FWP_COLUMN_PERCENT},
    [BRANCHES_PERCENT] = {"branches_percent", N_("Branches %"), FWP_COLUMN_PERCENT},
};

typedef struct {
    gint64 counts[N_COLUMNS];
    const FwpFunction *first_function;
} File;

static void add_row(FwpTable *table, guint number, const char *path, const File *file,
                    gboolean is_counted)
{
    const gint64 *counts = file->counts;

    fwp_table_add_row(table, number,
                      file->first_function ? fwp_function_id_of(file->first_function) : 0);
    fwp_table_set_text(table, FILE_NAME, path);
    for (guint column = LINES; column <= FUNCTIONS_HIT; column++)
        if (column != BRANCHES_HIT || is_counted)
            fwp_table_set_integer(table, column, counts[column]);
    fwp_table_set_percent(table, LINES_PERCENT, counts[LINES_HIT], counts[LINES]);
    if (is_counted)
        fwp_table_set_percent(table, BRANCHES_PERCENT, counts[BRANCHES_HIT], counts[BRANCHES]);
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    guint n_files = 0, n_functions = 0;
    const char *const *paths = fwp_program_files(fwp_snapshot_program(snapshot), &n_files);
    const FwpFunction *functions =
        fwp_program_functions(fwp_snapshot_program(snapshot), &n_functions);
    g_autofree gboolean *hit_functions = g_new0(gboolean, n_functions);
    g_autofree File *files = g_new0(File, n_files);
    g_autoptr(FwpProfile) profile = fwp_profile_new(snapshot, filter);
    g_autoptr(GArray) lines = fwp_coverage_lines(profile, filter, hit_functions);

    for (guint i = 0; i < lines->len; i++) {
        const FwpLineCoverage *line = &g_array_index(lines, FwpLineCoverage, i);
        File *file = &files[line->file];

        file->counts[LINES]++;
        file->counts[LINES_HIT] += line->is_hit;
        file->counts[BRANCHES] += line->branches;
        file->counts[BRANCHES_HIT] += line->branches_hit;
        if (!file->first_function || file->first_function->file != line->file)
            file->first_function = line->function;
    }
    for (guint i = 0; i < n_functions; i++) {
        if (functions[i].file < n_files) {
            files[functions[i].file].counts[FUNCTIONS]++;
            files[functions[i].file].counts[FUNCTIONS_HIT] += hit_functions[i];
        }
    }
    fwp_table_set_quality(table, profile->quality);
    for (guint i = 0; i < n_files; i++)
        if (files[i].counts[LINES])
            add_row(table, i, paths[i], &files[i], profile->is_counted);
}

const FwpTableType fwp_files_table = {
    "files", N_("Coverage"), N_("Lines, branches and functions that ran in each source file"),
    columns, N_COLUMNS,      build,
};
