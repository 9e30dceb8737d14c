/* A table for a terminal: numbers to the right, and no column that has nothing to say. */
#include "export/printer.h"

#include <glib/gi18n.h>

typedef struct {
    GPtrArray *texts; /* the title, then each row's */
    gsize width;
    gboolean is_text;
} Column;

static gsize width_of(const char *text)
{
    gsize width = 0;

    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        width += character < 0x80              ? 1
                 : g_unichar_iswide(character) ? 2
                                               : !g_unichar_iszerowidth(character);
    }
    return width;
}

static void column_clear(gpointer data)
{
    g_ptr_array_unref(((Column *)data)->texts);
}

static void add_text(Column *column, char *text)
{
    column->width = MAX(column->width, width_of(text));
    g_ptr_array_add(column->texts, text);
}

static void add_column(GArray *columns, const FwpTable *table, const GArray *order, guint number)
{
    const FwpColumn *about = &fwp_table_type(table)->columns[number];
    Column column = {g_ptr_array_new_with_free_func(g_free), 0,
                     about->type == FWP_COLUMN_TEXT || about->type == FWP_COLUMN_PATH};
    gboolean is_known = fwp_order_length(table, order) == 0;

    add_text(&column, g_strdup(_(about->title)));
    for (guint i = 0; i < fwp_order_length(table, order); i++) {
        const FwpCell *cell = fwp_table_cell(table, fwp_order_row(order, i), number);
        g_autofree char *text = fwp_cell_display(cell, about->type);

        is_known |= cell->type != FWP_CELL_UNKNOWN;
        add_text(&column, about->type == FWP_COLUMN_PATH && *text && number > 0
                              ? g_path_get_basename(text)
                              : g_steal_pointer(&text));
    }
    if (is_known)
        g_array_append_val(columns, column);
    else
        column_clear(&column);
}

static void append_line(GString *out, const GArray *columns, guint line)
{
    int owed = 0; /* spaces, held back so that a line does not end with any */

    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        const char *text = column->texts->pdata[line];
        int padding = (int)(column->width - width_of(text));

        owed += column->is_text ? 0 : padding;
        if (*text) {
            g_string_append_printf(out, "%*s%s", owed, "", text);
            owed = 0;
        }
        owed += 2 + (column->is_text ? padding : 0);
    }
    g_string_append_c(out, '\n');
}

static void print(GString *out, const FwpTable *table, const GArray *order, gboolean is_first,
                  gboolean is_last)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));

    g_array_set_clear_func(columns, column_clear);
    for (guint number = 0; number < fwp_table_type(table)->n_columns; number++)
        add_column(columns, table, order, number);
    /* Each slice has its own widths, and so its own titles. */
    for (guint line = 0; line <= fwp_order_length(table, order); line++)
        append_line(out, columns, line);
}

const FwpPrinter fwp_text_printer = {"text", print};
