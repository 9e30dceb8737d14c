#include "export/csv.h"

#include "base/error.h"
#include "base/output.h"
#include "export/number.h"
#include "export/printer.h"
#include "tables/filter.h"

/* A spreadsheet would run text that starts like a formula. A plain signed number is safe. */
static gboolean looks_like_formula(const char *text)
{
    const char *start = text + strspn(text, " ");

    if (!*start || !strchr("=+-@\t\r", *start))
        return FALSE;
    return *start != '-' || !start[1] || start[1 + strspn(start + 1, "0123456789.")];
}

static void append_text(GString *out, const char *text)
{
    gboolean needs_quotes = text[strcspn(text, ",\"\r\n")] != '\0';

    if (needs_quotes)
        g_string_append_c(out, '"');
    if (looks_like_formula(text))
        g_string_append_c(out, '\'');
    for (const char *quote; needs_quotes && (quote = strchr(text, '"')); text = quote + 1)
        g_string_append(g_string_append_len(out, text, quote - text), "\"\"");
    g_string_append(out, text);
    if (needs_quotes)
        g_string_append_c(out, '"');
}

static void end_field(GString *out, gboolean ends_record)
{
    g_string_append_c(out, ends_record ? '\r' : ',');
    if (ends_record)
        g_string_append_c(out, '\n');
}

static void print(GString *out, const FwpTable *table, const GArray *order, gboolean is_first,
                  gboolean is_last)
{
    const FwpTableType *type = fwp_table_type(table);

    for (guint column = 0; column < type->n_columns && is_first; column++) {
        append_text(out, type->columns[column].id);
        end_field(out, column + 1 == type->n_columns);
    }
    for (guint i = 0, n_rows = fwp_order_length(table, order); i < n_rows; i++) {
        for (guint column = 0; column < type->n_columns; column++) {
            const FwpCell *cell = fwp_table_cell(table, fwp_order_row(order, i), column);

            if (cell->type == FWP_CELL_TEXT)
                append_text(out, cell->text);
            else if (cell->type != FWP_CELL_UNKNOWN)
                fwp_append_number(out, cell, type->columns[column].type);
            end_field(out, column + 1 == type->n_columns);
        }
    }
}

const FwpPrinter fwp_csv_printer = {"csv", print};

gboolean fwp_csv_save(const FwpTable *table, const GArray *order, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);

    print(text, table, order, TRUE, TRUE);
    return fwp_output_save_text(path, text, error);
}

typedef struct {
    const FwpTableType *type;
    FwpSnapshot *snapshot;
    FwpFilter filter;
} Request;

static gboolean write_table(GOutputStream *stream, gconstpointer data, GError **error)
{
    const Request *request = data;

    return fwp_printer_write(&fwp_csv_printer, request->type, request->snapshot, &request->filter,
                             stream, error);
}

static gboolean save_table(const Request *request, const char *folder, const char *name,
                           GError **error)
{
    /* An event's name comes from the recording, and must not lead out of the folder. */
    g_autofree char *file_name = g_strdelimit(g_strconcat(name, ".csv", NULL), "/\\", '_');
    g_autofree char *path = g_build_filename(folder, file_name, NULL);

    return fwp_output_save(path, write_table, request, error);
}

gboolean fwp_csv_export(FwpSnapshot *snapshot, const FwpFilter *filter, const char *folder,
                        GError **error)
{
    g_autoptr(GPtrArray) events = fwp_snapshot_events(snapshot);
    Request request = {NULL, snapshot, *filter};

    if (!fwp_filter_check(filter, snapshot, error))
        return FALSE;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fwp_fail_on_file(error, folder);

    for (const FwpTableType *const *type = fwp_table_types; *type; type++) {
        request.type = *type;
        if (!save_table(&request, folder, request.type->id, error))
            return FALSE;
    }
    request.type = fwp_table_type_find("functions", NULL);
    for (guint i = 0; i < events->len; i++) {
        g_autofree char *name = g_strconcat("functions.", events->pdata[i], NULL);

        request.filter.event = events->pdata[i];
        if (!save_table(&request, folder, name, error))
            return FALSE;
    }
    return TRUE;
}
