#include "tables/table.h"

#include <math.h>

typedef struct {
    const FwpCell *cells;
    int direction;
} Sort;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static gboolean is_unknown(const FwpCell *cell)
{
    return cell->type == FWP_CELL_UNKNOWN || (cell->type == FWP_CELL_REAL && isnan(cell->real));
}

static int compare_known(const FwpCell *a, const FwpCell *b)
{
    if (a->type == FWP_CELL_TEXT || b->type == FWP_CELL_TEXT)
        return a->type == b->type ? g_ascii_strcasecmp(a->text, b->text)
                                  : COMPARE(a->type, b->type);
    if (a->type == b->type && a->type == FWP_CELL_INTEGER)
        return COMPARE(a->integer, b->integer);
    if (a->type == b->type && a->type == FWP_CELL_UNSIGNED)
        return COMPARE(a->unsigned_integer, b->unsigned_integer);

    double left = fwp_cell_number(a), right = fwp_cell_number(b);

    return COMPARE(left, right);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer data)
{
    const Sort *sort = data;
    const FwpCell *a = &sort->cells[*(const guint *)left], *b = &sort->cells[*(const guint *)right];

    if (is_unknown(a) || is_unknown(b))
        return is_unknown(a) - is_unknown(b);
    return sort->direction * compare_known(a, b);
}

static gboolean row_matches(const FwpTable *table, guint row, const GRegex *search)
{
    for (guint column = 0; column < fwp_table_type(table)->n_columns; column++) {
        const FwpCell *cell = fwp_table_cell(table, row, column);

        if (cell->type != FWP_CELL_TEXT)
            continue;

        /* A folder that every file shares would match every row. */
        const char *slash = fwp_table_type(table)->columns[column].type == FWP_COLUMN_PATH &&
                                    !strchr(g_regex_get_pattern(search), '/')
                                ? strrchr(cell->text, '/')
                                : NULL;

        if (g_regex_match(search, slash ? slash : cell->text, 0, NULL))
            return TRUE;
    }
    return FALSE;
}

GArray *fwp_table_order(const FwpTable *table, const char *search, guint column,
                        gboolean descending)
{
    guint n_rows = fwp_table_n_rows(table);
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(guint), n_rows);
    g_autofree char *literal = search && *search ? g_regex_escape_string(search, -1) : NULL;
    g_autoptr(GRegex) pattern = literal ? g_regex_new(literal, G_REGEX_CASELESS, 0, NULL) : NULL;

    for (guint row = 0; row < n_rows; row++)
        if (!literal || (pattern && row_matches(table, row, pattern)))
            g_array_append_val(order, row);
    if (column != FWP_NO_INDEX && order->len)
        g_array_sort_with_data(order, compare_rows,
                               &(Sort){fwp_table_cell(table, 0, column), descending ? -1 : 1});
    return order;
}
