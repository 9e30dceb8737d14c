#include "tables/table.h"

#include "base/quantity.h"
#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

double fwp_cell_number(const FwpCell *cell)
{
    switch (cell->type) {
    case FWP_CELL_INTEGER:
        return (double)cell->integer;
    case FWP_CELL_UNSIGNED:
        return (double)cell->unsigned_integer;
    case FWP_CELL_REAL:
        return cell->real;
    default:
        return NAN;
    }
}

static char *display_real(double real, FwpColumnType type)
{
    if (type == FWP_COLUMN_PERCENT)
        return real > 0 && real < 0.005 ? g_strdup_printf(_("< %.2f %%"), 0.01)
                                        : g_strdup_printf(_("%.2f %%"), real);
    if (type == FWP_COLUMN_TIME)
        return g_strdup_printf(_("%.9f s"), real);
    if (type == FWP_COLUMN_DURATION)
        return fwp_format_time(real);
    if (fabs(real) >= 1000 && fabs(real) < 1e15)
        return g_strdup_printf("%'.1f", real);
    return g_strdup_printf("%.5g", real);
}

char *fwp_cell_display(const FwpCell *cell, FwpColumnType type)
{
    if (cell->type == FWP_CELL_UNKNOWN)
        return g_strdup("");
    if (cell->type == FWP_CELL_TEXT)
        return fwp_text_printable(cell->text);
    if (cell->type == FWP_CELL_REAL)
        return display_real(cell->real, type);
    if (type == FWP_COLUMN_ADDRESS)
        return g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", cell->unsigned_integer);
    if (type == FWP_COLUMN_ORDINAL)
        return g_strdup_printf("%" G_GINT64_FORMAT, cell->integer);
    if (cell->type == FWP_CELL_UNSIGNED)
        return g_strdup_printf("%'" G_GUINT64_FORMAT, cell->unsigned_integer);
    return g_strdup_printf("%'" G_GINT64_FORMAT, cell->integer);
}
