#include "tables/pass-list.h"

#include "store/query.h"
#include "store/regions.h"
#include "tables/filter.h"

#define ROWS_AT_ONCE 4096

GPtrArray *fwp_snapshot_regions(const FwpSnapshot *snapshot)
{
    return fwp_snapshot_track_names(snapshot, FWP_TRACK_REGION);
}

double fwp_region_deadline(const FwpSnapshot *snapshot, const char *region)
{
    g_autofree char *key = g_strconcat("deadline_", region, NULL);
    const char *text = NULL;
    FwpDeadline deadline = {0};

    if (g_variant_lookup(fwp_snapshot_facts(snapshot), key, "&s", &text))
        fwp_deadline_parse(text, &deadline, NULL);
    return fwp_deadline_ticks(deadline, fwp_snapshot_hertz(snapshot));
}

GPtrArray *fwp_region_tracks(const FwpSnapshot *snapshot, const FwpFilter *filter,
                             const char *region)
{
    GPtrArray *tracks = fwp_filter_tracks(filter, snapshot, FWP_TRACK_PASSES);

    for (guint i = tracks->len; i-- > 0;)
        if (g_strcmp0(fwp_track_info(tracks->pdata[i])->name, region) != 0)
            g_ptr_array_remove_index(tracks, i);
    return tracks;
}

static void count_event(const FwpSnapshot *snapshot, const FwpTrack *track, FwpPass *pass,
                        gboolean is_all_net, gboolean *is_estimated)
{
    g_autoptr(GArray) totals = fwp_track_totals(track, pass->range, is_estimated);

    for (guint i = 0; i < totals->len; i++) {
        const FwpTotal *total = &g_array_index(totals, FwpTotal, i);

        pass->gross += total->clipped;
        if (is_all_net || fwp_site_thread(snapshot, fwp_snapshot_site(snapshot, total->key)) ==
                              pass->info->thread)
            pass->net += total->clipped;
    }
}

FwpPass fwp_pass_measure(const FwpSnapshot *snapshot, const FwpFilter *filter,
                         const FwpTrackInfo *info, const FwpRow *row, gboolean *is_estimated)
{
    FwpPass pass = {info, {row->time, row->time + row->span}, row->value, row->span};

    if (!filter->event)
        return pass;
    pass.net = pass.gross = 0;
    for (guint i = 0; i < fwp_snapshot_n_tracks(snapshot); i++) {
        const FwpTrack *track = fwp_snapshot_track(snapshot, i);
        const FwpTrackInfo *about = fwp_track_info(track);

        if (about->kind == FWP_TRACK_EVENT && about->core == info->core &&
            g_strcmp0(about->name, filter->event) == 0)
            count_event(snapshot, track, &pass, row->value == row->span, is_estimated);
    }
    return pass;
}

FwpQuality fwp_region_visit(const FwpSnapshot *snapshot, const FwpFilter *filter,
                            const char *region, void (*visit)(const FwpPass *pass, gpointer data),
                            gpointer data)
{
    g_autoptr(GPtrArray) tracks = fwp_region_tracks(snapshot, filter, region);
    g_autofree FwpRow *rows = g_new(FwpRow, ROWS_AT_ONCE);
    gboolean is_estimated = FALSE;

    for (guint i = 0; i < tracks->len; i++) {
        const FwpTrack *track = tracks->pdata[i];
        guint64 position = fwp_track_find(track, filter->range.from);
        guint64 end = fwp_track_find(track, filter->range.to);

        for (guint n_rows;
             position < end &&
             (n_rows = fwp_track_read(track, position, rows, MIN(end - position, ROWS_AT_ONCE)));
             position += n_rows) {
            for (const FwpRow *row = rows; row < rows + n_rows; row++) {
                if (filter->windows && !fwp_filter_has_time(filter, row->time))
                    continue;

                FwpPass pass =
                    fwp_pass_measure(snapshot, filter, fwp_track_info(track), row, &is_estimated);

                visit(&pass, data);
            }
        }
    }
    return is_estimated ? FWP_QUALITY_ESTIMATED : FWP_QUALITY_EXACT;
}

guint64 fwp_region_pass_at(const FwpSnapshot *snapshot, const char *region, FwpRange range)
{
    g_autoptr(GPtrArray) tracks = fwp_region_tracks(snapshot, &FWP_FILTER_ALL, region);
    g_autoptr(FwpRows) rows = fwp_rows_new(tracks, range.from, FWP_FORWARDS);
    guint64 number = 1;

    for (guint i = 0; i < tracks->len; i++)
        number += fwp_track_find(tracks->pdata[i], range.from);
    for (const FwpRow *row; (row = fwp_rows_next(rows, NULL)) && row->time == range.from; number++)
        if (MAX(row->span, 1) == range.to - range.from)
            return number;
    return 0;
}

/* Hoare's selection, which is quick on the runs of equal values that passes tend to have. */
gint64 fwp_select_rank(gint64 *values, gsize n_values, gsize rank)
{
    gssize low = 0, high = (gssize)n_values - 1, wanted = (gssize)rank;

    for (guint64 chance = 1; low < high;) {
        chance = chance * 6364136223846793005 + 1442695040888963407;

        gint64 pivot = values[low + (gssize)((chance >> 16) % (guint64)(high - low + 1))];
        gssize left = low, right = high;

        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                gint64 moved = values[left];

                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return values[rank];
}
