#include "tables/filter.h"
#include "tables/pass-list.h"
#include "tables/slice.h"

#include <glib/gi18n.h>

enum {
    REGION,
    PASS,
    THREAD,
    START,
    NET,
    GROSS,
    UNIT,
    CORE,
    MISSED,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [REGION] = {"region", N_("Region"), FWP_COLUMN_TEXT},
    [PASS] = {"pass", N_("Pass"), FWP_COLUMN_ORDINAL},
    [THREAD] = {"thread", N_("Thread"), FWP_COLUMN_TEXT},
    [START] = {"start", N_("Start"), FWP_COLUMN_TIME},
    [NET] = {"net", N_("Net"), FWP_COLUMN_NUMBER},
    [GROSS] = {"gross", N_("Gross"), FWP_COLUMN_NUMBER},
    [UNIT] = {"unit", N_("Unit"), FWP_COLUMN_TEXT},
    [CORE] = {"core", N_("Core"), FWP_COLUMN_ORDINAL},
    [MISSED] = {"missed", N_("Missed"), FWP_COLUMN_TEXT},
};

typedef struct {
    gint64 number; /* of the last pass seen */
    double deadline;
} Region;

/* Passes keep their numbers whatever the filter, so this counts those that it hides. */
static Region *start_region(const FwpEvent *event, GHashTable *regions)
{
    const char *name = event->info->name;
    g_autoptr(GPtrArray) tracks = fwp_region_tracks(event->snapshot, &FWP_FILTER_ALL, name);
    Region *region = g_new0(Region, 1);

    for (guint i = 0; i < tracks->len; i++)
        region->number += (gint64)fwp_track_find(tracks->pdata[i], event->row->time);
    region->deadline = fwp_region_deadline(event->snapshot, name);
    g_hash_table_insert(regions, (gpointer)name, region);
    return region;
}

static void add_pass(const FwpEvent *event, gint64 number, double deadline)
{
    FwpTable *table = event->table;
    gboolean is_estimated = FALSE;
    FwpPass pass =
        fwp_pass_measure(event->snapshot, event->filter, event->info, event->row, &is_estimated);

    fwp_table_add_row(table, event->key, 0);
    fwp_table_set_text(table, REGION, event->info->name);
    fwp_table_set_integer(table, PASS, number);
    fwp_table_set_text(table, THREAD,
                       fwp_snapshot_thread_name(event->snapshot, event->info->thread));
    fwp_table_set_time(table, START, event->snapshot, pass.range.from);
    fwp_table_set_integer(table, NET, pass.net);
    fwp_table_set_integer(table, GROSS, pass.gross);
    fwp_table_set_text(table, UNIT,
                       event->filter->event ? event->filter->event : event->info->unit);
    fwp_table_set_integer(table, CORE, event->info->core);
    if ((double)event->row->span > deadline)
        fwp_table_set_text(table, MISSED, "deadline");
    if (is_estimated)
        fwp_table_set_quality(table, FWP_QUALITY_ESTIMATED);
}

static void count_pass(const FwpEvent *event)
{
    const FwpFilter *filter = event->filter;
    Region *region = g_hash_table_lookup(event->data, event->info->name);

    if (!region)
        region = start_region(event, event->data);
    region->number++;
    if (event->is_wanted && fwp_filter_has_track(filter, event->snapshot, event->track) &&
        (!filter->region || g_strcmp0(filter->region, event->info->name) == 0))
        add_pass(event, region->number, region->deadline);
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(&FWP_FILTER_ALL, snapshot, FWP_TRACK_PASSES);
    /* Track names are interned. */
    g_autoptr(GHashTable) regions = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    fwp_slice_walk(table, snapshot, filter, tracks, count_pass, regions);
}

const FwpTableType fwp_passes_table = {
    .id = "passes",
    .title = N_("Passes"),
    .summary = N_("Every pass through a region, in order of start"),
    .columns = columns,
    .n_columns = N_COLUMNS,
    .build = build,
};
