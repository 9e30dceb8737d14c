#include "tables/builder.h"
#include "tables/filter.h"

#include <glib/gi18n.h>

enum {
    THREAD,
    NUMBER,
    CORE,
    COUNT,
    MINIMUM,
    MEAN,
    MAXIMUM,
    UNIT,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [THREAD] = {"thread", N_("Interrupt"), FWP_COLUMN_TEXT},
    [NUMBER] = {"number", N_("Number"), FWP_COLUMN_ORDINAL},
    [CORE] = {"core", N_("Core"), FWP_COLUMN_ORDINAL},
    [COUNT] = {"count", N_("Count"), FWP_COLUMN_NUMBER},
    [MINIMUM] = {"min", N_("Min"), FWP_COLUMN_NUMBER},
    [MEAN] = {"mean", N_("Mean"), FWP_COLUMN_NUMBER},
    [MAXIMUM] = {"max", N_("Max"), FWP_COLUMN_NUMBER},
    [UNIT] = {"unit", N_("Unit"), FWP_COLUMN_TEXT},
};

static void add_row(FwpTable *table, const FwpSnapshot *snapshot, const FwpTrackInfo *info,
                    const FwpTotal *waits)
{
    fwp_table_add_row(table, (guint64)info->core << 32 | waits->key, 0);
    fwp_table_set_text(table, THREAD, fwp_snapshot_thread_name(snapshot, waits->key));
    fwp_table_set_integer(table, NUMBER, fwp_snapshot_thread(snapshot, waits->key)->number);
    fwp_table_set_integer(table, CORE, info->core);
    fwp_table_set_integer(table, COUNT, waits->count);
    fwp_table_set_spread(table, MINIMUM, waits);
    fwp_table_set_text(table, UNIT, info->unit);
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(filter, snapshot, FWP_TRACK_LATENCIES);

    for (guint i = 0; i < tracks->len; i++) {
        g_autoptr(GArray) totals = fwp_filter_totals(filter, tracks->pdata[i], NULL);

        for (guint j = 0; j < totals->len; j++) {
            const FwpTotal *waits = &g_array_index(totals, FwpTotal, j);

            if (waits->count > 0)
                add_row(table, snapshot, fwp_track_info(tracks->pdata[i]), waits);
        }
    }
}

const FwpTableType fwp_latency_table = {
    "latency",
    N_("Latency"),
    N_("How long each interrupt waits, from pending to its first instruction"),
    columns,
    N_COLUMNS,
    build,
};
