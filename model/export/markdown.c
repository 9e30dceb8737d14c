/* A table for a pull request or a CI summary. */
#include "export/printer.h"

#include <glib/gi18n.h>

static void append_cell(GString *out, const char *text)
{
    g_string_append(out, "| ");
    for (const char *at = text; *at; at++) {
        if (strchr("\\`*_[]<>|~&#@!$:", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, ' ');
}

static void append_header(GString *out, const FwpTableType *type)
{
    for (guint column = 0; column < type->n_columns; column++)
        append_cell(out, _(type->columns[column].title));
    g_string_append(out, "|\n");
    for (guint column = 0; column < type->n_columns; column++)
        g_string_append(out, type->columns[column].type <= FWP_COLUMN_PATH ? "|---" : "|--:");
    g_string_append(out, "|\n");
}

static void print(GString *out, const FwpTable *table, const GArray *order, gboolean is_first,
                  gboolean is_last)
{
    const FwpTableType *type = fwp_table_type(table);

    if (is_first)
        append_header(out, type);
    for (guint i = 0; i < fwp_order_length(table, order); i++) {
        for (guint column = 0; column < type->n_columns; column++) {
            g_autofree char *text = fwp_cell_display(
                fwp_table_cell(table, fwp_order_row(order, i), column), type->columns[column].type);

            append_cell(out, text);
        }
        g_string_append(out, "|\n");
    }
}

const FwpPrinter fwp_markdown_printer = {"markdown", print};
