#include "annotation.h"

#include "words.h"

#include <glib/gi18n.h>

const FwpCoverageStyle fwp_coverage_styles[] = {
    {"executed", N_("Executed"), "✓", "#26a269", FALSE, FALSE},
    {"partial", N_("Partly executed"), "◐", "#cd9309", FALSE, TRUE},
    {"not_executed", N_("Not executed"), "✗", "#ed333b", FALSE, TRUE},
    {"seen", N_("Seen"), "●", "#26a269", TRUE, FALSE},
    {"not_seen", N_("Not seen"), "○", "#8b8e8f", TRUE, FALSE},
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
    g_free(note);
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

char *fwp_annotation_describe(const FwpAnnotation *annotation, guint line)
{
    const FwpLineNote *note = fwp_annotation_note(annotation, line);
    GString *text = g_string_new(NULL);

    g_string_printf(text, _("Line %u: %s"), line, note ? _(note->coverage->title) : _("No code"));
    if (note && *note->count)
        g_string_append_printf(text, _(" · count %s"), note->count);
    if (note && *note->self)
        g_string_append_printf(text, " · %s %s (%s)", note->self, annotation->unit, note->percent);
    return g_string_free(text, FALSE);
}
