#include "tables/builder.h"
#include "tables/coverage.h"
#include "tables/intervals.h"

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
    SELF_LOW,
    SELF_HIGH,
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
    [SELF_LOW] = {"self_percent_low", N_("Low"), FWP_COLUMN_PERCENT},
    [SELF_HIGH] = {"self_percent_high", N_("High"), FWP_COLUMN_PERCENT},
};

static const char *name_coverage(const FwpProfile *profile, const FwpLineCoverage *line)
{
    if (!profile->is_counted)
        return line->is_hit ? "seen" : "not_seen";
    if (!line->is_hit)
        return "not_executed";
    return line->is_partial ? "partial" : "executed";
}

static guint64 key_of(guint file, guint line)
{
    return (guint64)file << 32 | line;
}

/* Goes by what was hit, not by every line of the program. */
static void fold_block(FwpIntervals *intervals, const FwpSnapshot *snapshot, const FwpFilter *block)
{
    g_autoptr(FwpProfile) profile = fwp_profile_new(snapshot, block);
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(FwpShare));

    fwp_intervals_add_whole(intervals, 0, profile->total);
    for (guint i = 0; i < profile->costs->len; i++) {
        const FwpCost *cost = &g_array_index(profile->costs, FwpCost, i);

        if (!fwp_site_is_code(cost->site))
            continue;
        fwp_profile_share(profile, cost, shares);
        for (guint j = 0; j < shares->len; j++) {
            const FwpShare *share = &g_array_index(shares, FwpShare, j);
            const FwpLineSpan *span =
                fwp_program_line_at(fwp_snapshot_program(snapshot), share->address);

            if (span)
                fwp_intervals_add_part(intervals, key_of(span->file, span->line), FWP_SHARE_SELF,
                                       share->amount);
        }
    }
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(FwpProfile) profile = fwp_profile_new(snapshot, filter);
    g_autoptr(GArray) lines = fwp_coverage_lines(profile, filter, NULL);
    g_autoptr(FwpIntervals) intervals = fwp_intervals_new(profile, filter, fold_block);

    fwp_table_set_quality(table, profile->quality);
    for (guint i = 0; i < lines->len; i++) {
        const FwpLineCoverage *line = &g_array_index(lines, FwpLineCoverage, i);
        FwpFunctionId function = line->function ? fwp_function_id_of(line->function) : 0;

        fwp_table_add_row(table, key_of(line->file, line->line), function);
        fwp_table_set_place(table, FILE_NAME, LINE, snapshot, line->file, line->line);
        fwp_table_set_function(table, FUNCTION, snapshot, function);
        if (profile->is_counted)
            fwp_table_set_integer(table, COUNT, line->count);
        if (profile->unit) {
            fwp_table_set_integer(table, SELF, line->self);
            fwp_table_set_percent(table, SELF_PERCENT, line->self, profile->total);
            fwp_table_set_interval(table, SELF_LOW, intervals, FWP_SHARE_SELF, 0);
        }
        fwp_table_set_text(table, COVERAGE, name_coverage(profile, line));
        fwp_table_set_text(table, UNIT, profile->unit);
    }
}

const FwpTableType fwp_lines_table = {
    "lines", N_("Lines"), N_("Counts, time and coverage of every line with code"),
    columns, N_COLUMNS,   build,
};
