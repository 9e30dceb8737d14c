#include "tables/coverage.h"

#include "tables/code.h"

typedef struct {
    guint file, line;
    const FwpScope *copy;
    const FwpCodeRow *row;
} Placed;

/* Optimised code's line table and its inlined ranges often disagree at their edges, so the copy
 * that owns a line is the one whose function starts nearest above it. */
static const FwpScope *find_owner(const FwpScope *innermost, const FwpLineSpan *span)
{
    const FwpScope *owner = NULL;

    for (const FwpScope *scope = innermost; scope; scope = scope->parent)
        if (scope->function->file == span->file && scope->function->line <= span->line &&
            (!owner || scope->function->line > owner->function->line))
            owner = scope;
    return owner ? owner : innermost;
}

static int compare_places(gconstpointer left, gconstpointer right)
{
    const Placed *a = left, *b = right;
    guint copy_a = a->copy ? a->copy->index : FWP_NO_INDEX;
    guint copy_b = b->copy ? b->copy->index : FWP_NO_INDEX;

    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (copy_a > copy_b) - (copy_a < copy_b);
}

/* How often the instruction did its work. A branch that is not taken has still decided. */
static gint64 count_runs(const FwpCodeRow *row)
{
    return row->share.count - (row->flags & FWP_INSTRUCTION_BRANCH ? 0 : row->share.not_taken);
}

static gboolean has_run(const FwpCodeRow *row)
{
    return row->is_hit && (count_runs(row) > 0 || !row->share.count);
}

static GArray *place_rows(const FwpProgram *program, const GArray *rows, gboolean *hit_functions)
{
    GArray *placed = g_array_sized_new(FALSE, FALSE, sizeof(Placed), rows->len);

    for (guint i = 0; i < rows->len; i++) {
        const FwpCodeRow *row = &g_array_index(rows, FwpCodeRow, i);
        const FwpLineSpan *span = fwp_program_line_at(program, row->share.address);
        const FwpScope *innermost = fwp_program_scope_at(program, row->share.address);

        if (span)
            g_array_append_vals(
                placed, &(Placed){span->file, span->line, find_owner(innermost, span), row}, 1);
        for (const FwpScope *scope = innermost; scope && hit_functions; scope = scope->parent)
            hit_functions[scope->function->index] |= has_run(row);
    }
    g_array_sort(placed, compare_places);
    return placed;
}

static void add_branch_ways(FwpLineCoverage *line, const FwpCodeRow *row)
{
    guint ways = (row->share.count > row->share.not_taken) + (row->share.not_taken > 0);

    line->is_partial |= ways < 2;
    line->branches += 2;
    line->branches_hit += ways;
}

static void add_copy(FwpLineCoverage *line, const Placed *first, const Placed *end)
{
    const guint decision = FWP_INSTRUCTION_BRANCH | FWP_INSTRUCTION_CONDITIONAL;
    gboolean has_conditional = FALSE;
    gint64 count = 0;

    for (const Placed *placed = first; placed < end; placed++)
        has_conditional |= (placed->row->flags & FWP_INSTRUCTION_CONDITIONAL) != 0;
    for (const Placed *placed = first; placed < end; placed++) {
        const FwpCodeRow *row = placed->row;

        line->self += row->share.amount;
        /* An IT carries the line of the code that it guards, and runs even when that does not. */
        if (row->flags & FWP_INSTRUCTION_GUARD && has_conditional && row->share.count)
            continue;
        count = MAX(count, count_runs(row));
        line->is_hit |= has_run(row);
        line->is_partial |= !has_run(row);
        if ((row->flags & decision) == decision)
            add_branch_ways(line, row);
    }
    line->count += count;
}

GArray *fwp_coverage_lines(const FwpProfile *profile, const FwpFilter *filter,
                           gboolean *hit_functions)
{
    g_autoptr(GArray) rows = fwp_code_rows(profile, filter);
    g_autoptr(GArray) placed =
        place_rows(fwp_snapshot_program(profile->snapshot), rows, hit_functions);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(FwpLineCoverage));
    FwpLineCoverage *line = NULL;

    for (guint first = 0, end = 0; first < placed->len; first = end) {
        const Placed *copy = &g_array_index(placed, Placed, first);

        while (end < placed->len && compare_places(copy, copy + (end - first)) == 0)
            end++;
        if (!line || line->file != copy->file || line->line != copy->line) {
            g_array_append_vals(lines, &(FwpLineCoverage){copy->file, copy->line}, 1);
            line = &g_array_index(lines, FwpLineCoverage, lines->len - 1);
        }
        if (copy->copy && (!line->function || line->function->file != line->file))
            line->function = copy->copy->function;
        add_copy(line, copy, copy + (end - first));
    }
    return lines;
}
