#include "compare/budget.h"

#include "base/error.h"
#include "base/quantity.h"
#include "base/text.h"
#include "tables/builder.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    char *text, *pattern;
    const FwpTableType *type;
    const FwpColumn *column;
    gboolean is_upper, is_strict;
    gboolean is_time; /* the bound is in seconds */
    double bound;
} Rule;

struct FwpBudget {
    GArray *rules;
};

enum {
    RULE,
    ROW,
    VALUE,
    LIMIT,
    VERDICT,
    UNIT,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [RULE] = {"rule", N_("Rule"), FWP_COLUMN_TEXT},
    [ROW] = {"name", N_("Name"), FWP_COLUMN_TEXT},
    [VALUE] = {"value", N_("Value"), FWP_COLUMN_NUMBER},
    [LIMIT] = {"limit", N_("Limit"), FWP_COLUMN_NUMBER},
    [VERDICT] = {"verdict", N_("Verdict"), FWP_COLUMN_TEXT},
    [UNIT] = {"unit", N_("Unit"), FWP_COLUMN_TEXT},
};

static const FwpTableType budget_table = {"budget", N_("Budget"), .columns = columns,
                                          .n_columns = N_COLUMNS};

static void rule_clear(gpointer data)
{
    g_free(((Rule *)data)->text);
    g_free(((Rule *)data)->pattern);
}

void fwp_budget_free(FwpBudget *budget)
{
    g_array_unref(budget->rules);
    g_free(budget);
}

static const FwpTableType *find_table(const char *word, GError **error)
{
    static const char *const threads[] = {"task", "tasks", "interrupt", "interrupts", NULL};
    g_autofree char *id = g_ascii_strdown(word, -1);
    g_autofree char *plural = g_strconcat(id, "s", NULL);
    const FwpTableType *type =
        fwp_table_type_find(g_strv_contains(threads, id) ? "threads" : plural, NULL);

    return type ? type : fwp_table_type_find(id, error);
}

static const FwpColumn *find_column(const FwpTableType *type, const char *id, GError **error)
{
    for (guint i = 0; i < type->n_columns; i++)
        if (g_ascii_strcasecmp(type->columns[i].id, id) == 0)
            return &type->columns[i];
    fwp_fail(error, FWP_ERROR_FAILED,
             _("the table %s has no column “%s”; its CSV header names them"), type->id, id);
    return NULL;
}

static gboolean parse_bound(Rule *rule, const char *text, GError **error)
{
    char *rest = NULL;

    rule->bound = g_ascii_strtod(text, &rest);
    rest += strspn(rest, " \t");
    if (rest != text && isfinite(rule->bound) &&
        (!*rest || (g_str_equal(rest, "%") && rule->column->type == FWP_COLUMN_PERCENT)))
        return TRUE;
    rule->is_time = TRUE;
    return (rule->column->type != FWP_COLUMN_PERCENT && fwp_parse_time(text, &rule->bound, NULL)) ||
           fwp_fail(error, FWP_ERROR_FAILED,
                    _("“%s” is no bound for %s; write a plain number, or a time like 40us"), text,
                    rule->column->id);
}

static gboolean parse_rule(Rule *rule, const GRegex *syntax, const char *line, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(syntax, line, 0, &match))
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("“%s” is not a rule; write one like “function pid_step max <= 40us”"),
                        line);

    g_auto(GStrv) parts = g_match_info_fetch_all(match);

    rule->text = g_strdup(line);
    rule->pattern = g_strdup(parts[2]);
    rule->is_upper = parts[4][0] == '<';
    rule->is_strict = parts[4][1] != '=';
    rule->type = find_table(parts[1], error);
    rule->column = rule->type ? find_column(rule->type, parts[3], error) : NULL;
    return rule->column && parse_bound(rule, parts[5], error);
}

static gboolean parse(FwpBudget *budget, const char *text, GError **error)
{
    g_autoptr(GRegex) syntax =
        g_regex_new("^(\\w+)\\s+(.+)\\s+(\\w+)\\s*([<>]=?)\\s*([^<>=]+)$", 0, 0, NULL);
    g_auto(GStrv) lines = g_regex_split_simple("\\R", text, 0, 0);

    for (guint i = 0; lines[i]; i++) {
        char *comment =
            lines[i][0] == '#' ? lines[i] : strstr(g_strdelimit(lines[i], "\t", ' '), " #");

        if (comment)
            *comment = '\0';
        if (!*g_strstrip(lines[i]))
            continue;
        g_array_set_size(budget->rules, budget->rules->len + 1);

        Rule *rule = &g_array_index(budget->rules, Rule, budget->rules->len - 1);

        if (!parse_rule(rule, syntax, lines[i], error)) {
            g_prefix_error(error, _("line %u: "), i + 1);
            return FALSE;
        }
        g_strstrip(rule->pattern);
    }
    return budget->rules->len ||
           fwp_fail(error, FWP_ERROR_FAILED,
                    _("holds no rule; write one like “function pid_step max <= 40us”"));
}

FwpBudget *fwp_budget_read(const char *path, GError **error)
{
    g_autoptr(FwpBudget) budget = g_new(FwpBudget, 1);
    g_autoptr(GError) failure = NULL;

    budget->rules = g_array_new(FALSE, TRUE, sizeof(Rule));
    g_array_set_clear_func(budget->rules, rule_clear);

    g_autofree char *text = fwp_text_read(path, error);

    if (!text)
        return NULL;
    if (parse(budget, text, &failure))
        return g_steal_pointer(&budget);
    fwp_fail(error, FWP_ERROR_FAILED, "%s: %s", path, failure->message);
    return NULL;
}

static gboolean matches(const Rule *rule, const FwpTable *table, guint row)
{
    const FwpCell *name = fwp_table_cell(table, row, 0);
    g_autofree char *bracketed = g_strdup_printf("[%s]", rule->pattern);
    g_autofree char *tail = g_strconcat("*/", rule->pattern, NULL);

    return name->type == FWP_CELL_TEXT && (g_pattern_match_simple(rule->pattern, name->text) ||
                                           g_str_equal(bracketed, name->text) ||
                                           (rule->type->columns[0].type == FWP_COLUMN_PATH &&
                                            g_pattern_match_simple(tail, name->text)));
}

/* The matching row that comes nearest to breaking the rule, or FWP_NO_INDEX. */
static guint find_worst(const Rule *rule, const FwpTable *table)
{
    guint worst = FWP_NO_INDEX;
    double worst_value = NAN;

    for (guint row = 0; row < fwp_table_n_rows(table); row++) {
        double value = fwp_table_number(table, row, rule->column->id);

        if (matches(rule, table, row) &&
            (isnan(worst_value) || (rule->is_upper ? value > worst_value : value < worst_value))) {
            worst = row;
            worst_value = value;
        }
    }
    return worst;
}

/* The bound in the row's own unit, or NAN. */
static double convert_bound(const Rule *rule, const FwpSnapshot *snapshot, const char *unit)
{
    static const char *const clocked[] = {FWP_UNIT_MODELLED_CYCLES, FWP_UNIT_CYCLES, FWP_UNIT_TICKS,
                                          NULL};
    double hertz = fwp_snapshot_hertz(snapshot);

    if (!rule->is_time)
        return rule->bound;
    if (g_strcmp0(unit, FWP_UNIT_NANOSECONDS) == 0)
        hertz = 1e9;
    else if (!unit || !g_strv_contains(clocked, unit) || hertz <= 0)
        return NAN;
    /* So that 40us at 24 MHz is 960, not a hair under. */
    return round(rule->bound * hertz * 1e6) / 1e6;
}

static const char *judge(const Rule *rule, double value, double bound)
{
    if (isnan(value) || isnan(bound))
        return "unknown";
    if (value == bound)
        return rule->is_strict ? "failed" : "passed";
    return (value < bound) == rule->is_upper ? "passed" : "failed";
}

static gboolean check_rule(FwpTable *result, const Rule *rule, const FwpTable *table,
                           const FwpSnapshot *snapshot)
{
    guint row = find_worst(rule, table);

    fwp_table_add_row(result, fwp_table_n_rows(result), 0);
    fwp_table_set_text(result, RULE, rule->text);
    fwp_table_set_text(result, VERDICT, "missing");
    if (row == FWP_NO_INDEX)
        return FALSE;

    const char *unit = fwp_table_text(table, row, "unit");
    double value = fwp_table_number(table, row, rule->column->id);
    double bound = convert_bound(rule, snapshot, unit);
    const char *verdict = judge(rule, value, bound);

    fwp_table_set_text(result, ROW, fwp_table_cell(table, row, 0)->text);
    fwp_table_set_number(result, VALUE, value);
    fwp_table_set_number(result, LIMIT, bound);
    fwp_table_set_text(result, VERDICT, verdict);
    fwp_table_set_text(result, UNIT, rule->is_time ? unit : NULL);
    return g_str_equal(verdict, "passed");
}

FwpTable *fwp_budget_check(const FwpBudget *budget, FwpSnapshot *snapshot, const FwpFilter *filter,
                           guint *n_failed, GError **error)
{
    g_autoptr(FwpTable) result = fwp_table_new(&budget_table);
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fwp_table_unref);

    *n_failed = 0;
    for (guint i = 0; i < budget->rules->len; i++) {
        const Rule *rule = &g_array_index(budget->rules, Rule, i);
        FwpTable *table = g_hash_table_lookup(tables, rule->type);
        FwpTablePosition next;

        if (!table && (table = fwp_table_build(rule->type, snapshot, filter, error)))
            g_hash_table_insert(tables, (gpointer)rule->type, table);
        if (!table)
            return NULL;
        if (fwp_table_next_slice(table, &next)) {
            fwp_fail(error, FWP_ERROR_FAILED,
                     _("the table %s is too long for a budget; use one that sums it up"),
                     rule->type->id);
            return NULL;
        }
        *n_failed += !check_rule(result, rule, table, snapshot);
    }
    return g_steal_pointer(&result);
}
