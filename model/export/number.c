#include "export/number.h"

/* printf would be most of the cost of a long table. */
static void append_digits(GString *out, guint64 number, guint min_digits)
{
    char digits[20];
    char *end = digits + sizeof(digits), *first = end;

    for (; number || end - first < min_digits; number /= 10)
        *--first = (char)('0' + number % 10);
    g_string_append_len(out, first, end - first);
}

static void append_fixed(GString *out, double real, guint decimals, double scale)
{
    guint64 scaled = (guint64)(real * scale + 0.5);
    guint64 fraction = scaled % (guint64)scale;

    append_digits(out, scaled / (guint64)scale, 1);
    if (!fraction)
        return;
    for (; fraction % 10 == 0; fraction /= 10)
        decimals--;
    append_digits(g_string_append_c(out, '.'), fraction, decimals);
}

static void append_real(GString *out, double real, FwpColumnType type)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    gboolean fits = real >= 0 && real < 1e10;

    if (fits && (type == FWP_COLUMN_TIME || type == FWP_COLUMN_DURATION))
        append_fixed(out, real, 9, 1e9);
    else if (fits && type == FWP_COLUMN_PERCENT)
        append_fixed(out, real, 6, 1e6);
    else if (g_ascii_strtod(g_ascii_formatd(text, sizeof(text), "%.15g", real), NULL) == real)
        g_string_append(out, text);
    else
        g_string_append(out, g_ascii_dtostr(text, sizeof(text), real));
}

void fwp_append_number(GString *out, const FwpCell *cell, FwpColumnType type)
{
    if (cell->type == FWP_CELL_REAL)
        append_real(out, cell->real, type);
    else if (type == FWP_COLUMN_ADDRESS)
        g_string_append_printf(out, "0x%08" G_GINT64_MODIFIER "x", cell->unsigned_integer);
    else if (cell->type == FWP_CELL_INTEGER && cell->integer < 0)
        append_digits(g_string_append_c(out, '-'), -cell->unsigned_integer, 1);
    else
        append_digits(out, cell->unsigned_integer, 1);
}
