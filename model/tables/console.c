#include "tables/filter.h"
#include "tables/slice.h"

#include <glib/gi18n.h>

enum {
    TIME,
    CHANNEL,
    THREAD,
    TEXT,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [TIME] = {"time", N_("Time"), FWP_COLUMN_TIME},
    [CHANNEL] = {"channel", N_("Channel"), FWP_COLUMN_TEXT},
    [THREAD] = {"thread", N_("Thread"), FWP_COLUMN_TEXT},
    [TEXT] = {"text", N_("Text"), FWP_COLUMN_TEXT},
};

static void add_line(const FwpEvent *event)
{
    FwpTable *table = event->table;
    FwpKey thread = (FwpKey)event->row->value;

    if (!fwp_filter_has_thread(event->filter, event->snapshot, thread))
        return;
    fwp_table_add_row(table, event->key, 0);
    fwp_table_set_time(table, TIME, event->snapshot, event->row->time);
    fwp_table_set_text(table, CHANNEL, event->info->name);
    if (thread)
        fwp_table_set_text(table, THREAD, fwp_snapshot_thread_name(event->snapshot, thread));
    fwp_table_set_text(table, TEXT, fwp_snapshot_string(event->snapshot, event->row->key));
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(filter, snapshot, FWP_TRACK_LOG);

    fwp_slice_fill(table, snapshot, filter, tracks, add_line);
}

const FwpTableType fwp_console_table = {
    "console", N_("Console"), N_("The lines that the firmware printed"), columns, N_COLUMNS, build,
};
