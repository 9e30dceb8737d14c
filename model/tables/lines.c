#include "tables/builder.h"
#include "tables/coverage.h"

#include <glib/gi18n.h>

enum {
    FILE_NAME,
    LINE,
    FUNCTION,
    COUNT,
    SELF,
    COVERAGE,
    UNIT,
    SELF_PERCENT,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [FILE_NAME] = {"file", N_("File"), FWP_COLUMN_PATH},
    [LINE] = {"line", N_("Line"), FWP_COLUMN_ORDINAL},
    [FUNCTION] = {"function", N_("Function"), FWP_COLUMN_TEXT},
    [COUNT] = {"count", N_("Count"), FWP_COLUMN_NUMBER},
    [SELF] = {"self", N_("Self"), FWP_COLUMN_NUMBER},
    [COVERAGE] = {"coverage", N_("Coverage"), FWP_COLUMN_TEXT},
    [UNIT] = {"unit", N_("Unit"), FWP_COLUMN_TEXT},
    [SELF_PERCENT] = {"self_percent", N_("Self %"), FWP_COLUMN_PERCENT},
};

static const char *name_coverage(const FwpProfile *profile, const FwpLineCoverage *line)
{
    if (!profile->is_counted)
        return line->is_hit ? "seen" : "not_seen";
    if (!line->is_hit)
        return "not_executed";
    return line->is_partial ? "partial" : "executed";
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(FwpProfile) profile = fwp_profile_new(snapshot, filter);
    g_autoptr(GArray) lines = fwp_coverage_lines(profile, filter, NULL);

    fwp_table_set_quality(table, profile->quality);
    for (guint i = 0; i < lines->len; i++) {
        const FwpLineCoverage *line = &g_array_index(lines, FwpLineCoverage, i);
        FwpFunctionId function = line->function ? fwp_function_id_of(line->function) : 0;

        fwp_table_add_row(table, (guint64)line->file << 32 | line->line, function);
        fwp_table_set_place(table, FILE_NAME, LINE, snapshot, line->file, line->line);
        fwp_table_set_function(table, FUNCTION, snapshot, function);
        if (profile->is_counted)
            fwp_table_set_integer(table, COUNT, line->count);
        if (profile->unit) {
            fwp_table_set_integer(table, SELF, line->self);
            fwp_table_set_percent(table, SELF_PERCENT, line->self, profile->total);
        }
        fwp_table_set_text(table, COVERAGE, name_coverage(profile, line));
        fwp_table_set_text(table, UNIT, profile->unit);
    }
}

const FwpTableType fwp_lines_table = {
    "lines", N_("Lines"), N_("Counts, time and coverage of every line with code"),
    columns, N_COLUMNS,   build,
};
