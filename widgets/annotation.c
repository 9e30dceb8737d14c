#include "annotation.h"

#include "words.h"

#include <glib/gi18n.h>

const FwpCoverageStyle fwp_coverage_styles[] = {
    {"executed", N_("Executed"), "✓", "#26a269", FALSE, FALSE},
    {"partial", N_("Partly executed"), "◐", "#cd9309", FALSE, TRUE, TRUE},
    {"not_executed", N_("Not executed"), "✗", "#ed333b", FALSE, TRUE, TRUE},
    {"seen", N_("Seen"), "●", "#26a269", TRUE, FALSE},
    {"not_seen", N_("Not seen"), "○", "#8b8e8f", TRUE, FALSE, TRUE},
    {NULL},
};

static const FwpCell *cell_of(const FwpTable *table, guint row, const char *id)
{
    return fwp_table_cell(table, row, fwp_table_find_column(table, id));
}

static const FwpCoverageStyle *find_style(const FwpCell *coverage)
{
    for (const FwpCoverageStyle *style = fwp_coverage_styles; style->id; style++) {
        if (coverage->type == FWP_CELL_TEXT && g_str_equal(style->id, coverage->text))
            return style;
    }
    return NULL;
}

static void note_free(gpointer data)
{
    FwpLineNote *note = data;

    g_free(note->count);
    g_free(note->self);
    g_free(note->percent);
    g_free(note->missed);
    g_free(note);
}

static char *explain_missed(const char *missed)
{
    static const char *const reasons[][2] = {
        {"branch_taken", N_("a branch was never taken")},
        {"branch_not_taken", N_("a branch never fell through")},
        {"branch", N_("a branch went only one way")},
        {"some_code", N_("some code never ran")},
    };
    g_auto(GStrv) ids = g_strsplit(missed ? missed : "", " ", -1);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < G_N_ELEMENTS(reasons); i++) {
        if (g_strv_contains((const char *const *)ids, reasons[i][0]))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", _(reasons[i][1]));
    }
    return g_string_free(text, FALSE);
}

static void add_note(FwpAnnotation *annotation, guint row, double largest)
{
    const FwpTable *table = annotation->table;
    const FwpCell *self = cell_of(table, row, "self"), *unit = cell_of(table, row, "unit");
    const FwpCoverageStyle *coverage = find_style(cell_of(table, row, "coverage"));
    guint line = (guint)fwp_cell_number(cell_of(table, row, "line"));

    if (!coverage)
        return;

    FwpLineNote *note = g_new(FwpLineNote, 1);

    *note = (FwpLineNote){
        .coverage = coverage,
        .count = fwp_cell_display(cell_of(table, row, "count"), FWP_COLUMN_NUMBER),
        .self =
            fwp_cell_number(self) > 0 ? fwp_cell_display(self, FWP_COLUMN_NUMBER) : g_strdup(""),
        .percent = fwp_cell_display(cell_of(table, row, "self_percent"), FWP_COLUMN_PERCENT),
        .missed = explain_missed(fwp_table_text(table, row, "missed")),
        .heat = fwp_cell_number(self) / largest,
    };
    g_hash_table_insert(annotation->notes, GUINT_TO_POINTER(line), note);
    annotation->is_sampled = coverage->is_sampled;
    if (unit->type == FWP_CELL_TEXT)
        annotation->unit = fwp_unit_words(unit->text);
}

FwpAnnotation *fwp_annotation_new(FwpTable *lines, FwpFunctionId function)
{
    FwpAnnotation *annotation = g_atomic_rc_box_new0(FwpAnnotation);
    double largest = 0, largest_of_function = 0;

    annotation->table = fwp_table_ref(lines);
    annotation->notes = g_hash_table_new_full(NULL, NULL, NULL, note_free);
    annotation->unit = "";
    for (guint row = 0; row < fwp_table_n_rows(lines); row++) {
        double self = fwp_cell_number(cell_of(lines, row, "self"));

        if (self > largest)
            largest = self;
        if (self > largest_of_function && fwp_table_row_function(lines, row) == function) {
            largest_of_function = self;
            annotation->hottest_line = (guint)fwp_cell_number(cell_of(lines, row, "line"));
        }
    }
    for (guint row = 0; row < fwp_table_n_rows(lines); row++)
        add_note(annotation, row, largest);
    return annotation;
}

FwpAnnotation *fwp_annotation_ref(FwpAnnotation *annotation)
{
    return g_atomic_rc_box_acquire(annotation);
}

static void clear(gpointer data)
{
    FwpAnnotation *annotation = data;

    fwp_table_unref(annotation->table);
    g_hash_table_unref(annotation->notes);
}

void fwp_annotation_unref(FwpAnnotation *annotation)
{
    g_atomic_rc_box_release_full(annotation, clear);
}

const FwpLineNote *fwp_annotation_note(const FwpAnnotation *annotation, guint line)
{
    return annotation ? g_hash_table_lookup(annotation->notes, GUINT_TO_POINTER(line)) : NULL;
}

static guint distance_to(guint line, guint from, int direction)
{
    /* It wraps, so the lines on the other side come next, and @from itself last. */
    return (direction > 0 ? line - from : from - line) - 1;
}

guint fwp_annotation_find_uncovered(const FwpAnnotation *annotation, guint from, int direction)
{
    GHashTableIter notes;
    gpointer key = NULL;
    const FwpLineNote *note = NULL;
    guint found = 0;

    g_hash_table_iter_init(&notes, annotation->notes);
    while (g_hash_table_iter_next(&notes, &key, (gpointer *)&note)) {
        guint line = GPOINTER_TO_UINT(key);

        if (note->coverage->is_uncovered &&
            (!found || distance_to(line, from, direction) < distance_to(found, from, direction)))
            found = line;
    }
    return found;
}

char *fwp_annotation_describe(const FwpAnnotation *annotation, guint line)
{
    const FwpLineNote *note = fwp_annotation_note(annotation, line);
    GString *text = g_string_new(NULL);

    g_string_printf(text, _("Line %u: %s"), line, note ? _(note->coverage->title) : _("No code"));
    if (note && *note->missed)
        g_string_append_printf(text, " (%s)", note->missed);
    if (note && *note->count)
        g_string_append_printf(text, _(" · count %s"), note->count);
    if (note && *note->self)
        g_string_append_printf(text, " · %s %s (%s)", note->self, annotation->unit, note->percent);
    return g_string_free(text, FALSE);
}
