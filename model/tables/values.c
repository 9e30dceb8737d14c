#include "tables/filter.h"
#include "tables/slice.h"

#include <glib/gi18n.h>

enum {
    TIME,
    VARIABLE,
    VALUE,
    LABEL,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [TIME] = {"time", N_("Time"), FWP_COLUMN_TIME},
    [VARIABLE] = {"variable", N_("Variable"), FWP_COLUMN_TEXT},
    [VALUE] = {"value", N_("Value"), FWP_COLUMN_NUMBER},
    [LABEL] = {"label", N_("State"), FWP_COLUMN_TEXT},
};

static void add_reading(const FwpEvent *event)
{
    FwpTable *table = event->table;
    const FwpRow *row = event->row;
    const FwpSite *writer = fwp_snapshot_site(event->snapshot, row->key);

    if (!fwp_filter_has_reading(event->filter, event->snapshot, row->key))
        return;
    fwp_table_add_row(table, event->key,
                      row->key ? fwp_function_id_of_site(event->snapshot, writer) : 0);
    fwp_table_set_time(table, TIME, event->snapshot, row->time);
    fwp_table_set_text(table, VARIABLE, event->info->name);
    fwp_table_set_reading(table, VALUE, event->info->encoding, row->value);
    fwp_table_set_text(table, LABEL, fwp_reading_label(event->info, row->value));
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(filter, snapshot, FWP_TRACK_VARIABLE);

    fwp_slice_fill(table, snapshot, filter, tracks, add_reading);
}

const FwpTableType fwp_values_table = {
    "values", N_("Values"), N_("Every reading of the watched variables"), columns, N_COLUMNS, build,
};
