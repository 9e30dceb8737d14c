#include "tables/builder.h"
#include "tables/filter.h"

#include <glib/gi18n.h>

enum {
    VARIABLE,
    COUNT,
    MINIMUM,
    MEAN,
    MAXIMUM,
    LAST,
    LABEL,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [VARIABLE] = {"variable", N_("Variable"), FWP_COLUMN_TEXT},
    [COUNT] = {"count", N_("Count"), FWP_COLUMN_NUMBER},
    [MINIMUM] = {"min", N_("Min"), FWP_COLUMN_NUMBER},
    [MEAN] = {"mean", N_("Mean"), FWP_COLUMN_NUMBER},
    [MAXIMUM] = {"max", N_("Max"), FWP_COLUMN_NUMBER},
    [LAST] = {"last", N_("Last"), FWP_COLUMN_NUMBER},
    [LABEL] = {"label", N_("State"), FWP_COLUMN_TEXT},
};

static FwpTotal add_up(const FwpSnapshot *snapshot, const FwpTrack *track, const FwpFilter *filter)
{
    g_autoptr(GArray) by_writer = fwp_filter_totals(filter, track, NULL);
    FwpTotal all = FWP_TOTAL_EMPTY;

    for (guint i = 0; i < by_writer->len; i++) {
        const FwpTotal *part = &g_array_index(by_writer, FwpTotal, i);

        if (fwp_filter_has_reading(filter, snapshot, part->key))
            fwp_total_add(&all, part, FWP_TRACK_VARIABLE);
    }
    return all;
}

static void set_last(FwpTable *table, const FwpSnapshot *snapshot, const FwpTrack *track,
                     const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();

    g_ptr_array_add(tracks, (gpointer)track);

    g_autoptr(FwpRows) rows = fwp_rows_new(tracks, filter->range.to, FWP_BACKWARDS);

    for (const FwpRow *row; (row = fwp_rows_next(rows, NULL));) {
        if (fwp_filter_has_reading(filter, snapshot, row->key) &&
            (!filter->windows || fwp_filter_has_time(filter, row->time))) {
            fwp_table_set_reading(table, LAST, fwp_track_info(track)->encoding, row->value);
            fwp_table_set_text(table, LABEL, fwp_reading_label(fwp_track_info(track), row->value));
            return;
        }
    }
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(filter, snapshot, FWP_TRACK_VARIABLE);

    for (guint i = 0; i < tracks->len; i++) {
        const FwpTrackInfo *info = fwp_track_info(tracks->pdata[i]);
        FwpTotal total = add_up(snapshot, tracks->pdata[i], filter);

        fwp_table_add_row(table, i, 0);
        fwp_table_set_quality(table, MAX(fwp_table_quality(table), info->quality));
        fwp_table_set_text(table, VARIABLE, info->name);
        fwp_table_set_integer(table, COUNT, total.count);
        if (total.measured) {
            fwp_table_set_reading(table, MINIMUM, info->encoding, total.min);
            fwp_table_set_real(table, MEAN, total.real_sum / (double)total.measured);
            fwp_table_set_reading(table, MAXIMUM, info->encoding, total.max);
        }
        /* With no reading in the range, it still holds the one from before. */
        if (total.count || (!filter->thread && !filter->windows))
            set_last(table, snapshot, tracks->pdata[i], filter);
    }
}

const FwpTableType fwp_variables_table = {
    "variables", N_("Variables"), N_("The range and last value of each watched variable"),
    columns,     N_COLUMNS,       build,
};
