#include "draw/occurrence.h"

#include "store/query.h"
#include "tables/pass-list.h"

#define FEW_ROWS 1024

typedef struct {
    const FwpSnapshot *snapshot;
    const FwpTrack *track;
    FwpFunctionId function;
    gint64 least; /* a single row's value, or G_MININT64 for any row */
} Sought;

static gboolean key_matches(const Sought *sought, FwpKey key)
{
    const FwpSnapshot *snapshot = sought->snapshot;

    if (!sought->function)
        return TRUE;
    if (fwp_track_info(sought->track)->kind == FWP_TRACK_CALLS)
        return fwp_function_id_of_frame(snapshot, fwp_snapshot_frame(snapshot, key)) ==
               sought->function;
    return fwp_function_id_of_site(snapshot, fwp_snapshot_site(snapshot, key)) == sought->function;
}

/* Whether a matching row starts in @range; @highest gets the largest single value among them. */
static gboolean occurs_in(const Sought *sought, FwpRange range, gint64 *highest)
{
    g_autoptr(GArray) totals = fwp_track_totals(sought->track, range, NULL);
    gboolean occurs = FALSE;

    *highest = G_MININT64;
    for (guint i = 0; i < totals->len; i++) {
        const FwpTotal *total = &g_array_index(totals, FwpTotal, i);

        if (total->count > 0 && key_matches(sought, total->key)) {
            occurs = TRUE;
            if (total->min <= total->max)
                *highest = MAX(*highest, total->max);
        }
    }
    return occurs && *highest >= sought->least;
}

static gboolean scan(const Sought *sought, FwpRange range, gboolean wants_last, FwpRow *found)
{
    guint64 end = fwp_track_find(sought->track, range.to);
    gboolean is_found = FALSE;
    FwpRow rows[FEW_ROWS];

    for (guint64 at = fwp_track_find(sought->track, range.from); at < end; at += FEW_ROWS) {
        guint n_rows = fwp_track_read(sought->track, at, rows, MIN(end - at, FEW_ROWS));

        for (guint i = 0; i < n_rows && (wants_last || !is_found); i++) {
            gboolean is_enough = sought->least == G_MININT64
                                     ? rows[i].count > 0
                                     : rows[i].count == 1 && rows[i].value == sought->least;

            if (is_enough && key_matches(sought, rows[i].key)) {
                *found = rows[i];
                is_found = TRUE;
            }
        }
    }
    return is_found;
}

static gboolean find_in(const Sought *sought, FwpRange range, gboolean wants_last, FwpRow *found)
{
    gint64 highest;

    if (!occurs_in(sought, range, &highest))
        return FALSE;
    while (fwp_range_length(range) > 1 &&
           fwp_track_find(sought->track, range.to) - fwp_track_find(sought->track, range.from) >
               FEW_ROWS) {
        gint64 middle = range.from + fwp_range_length(range) / 2;
        FwpRange halves[] = {{range.from, middle}, {middle, range.to}};

        range = halves[occurs_in(sought, halves[wants_last], &highest) ? wants_last : !wants_last];
    }
    return scan(sought, range, wants_last, found);
}

/* Replaces @best, whose count is 0 at first, if @track has a better answer. */
static void search_track(const FwpSnapshot *snapshot, const FwpTrack *track,
                         const FwpSearch *search, FwpRow *best)
{
    Sought sought = {snapshot, track, search->function, G_MININT64};
    FwpRange range = fwp_viewport_extent(snapshot);
    gint64 highest;

    switch (search->seek) {
    case FWP_SEEK_NEXT:
        find_in(&sought, (FwpRange){search->time, best->count ? best->time : range.to}, FALSE,
                best);
        break;
    case FWP_SEEK_PREVIOUS:
        find_in(&sought, (FwpRange){best->count ? best->time + 1 : 0, search->time}, TRUE, best);
        break;
    case FWP_SEEK_LONGEST:
        if (occurs_in(&sought, range, &highest) && highest > G_MININT64 &&
            (!best->count || highest > best->value)) {
            sought.least = highest;
            find_in(&sought, range, FALSE, best);
        }
        break;
    }
}

/* Returns whether the recording has any track of @kind. */
static gboolean search_tracks(const FwpSnapshot *snapshot, FwpTrackKind kind,
                              const FwpSearch *search, FwpRow *best)
{
    gboolean has_any = FALSE;

    for (guint i = 0; i < fwp_snapshot_n_tracks(snapshot); i++) {
        const FwpTrack *track = fwp_snapshot_track(snapshot, i);

        if (fwp_track_info(track)->kind == kind) {
            search_track(snapshot, track, search, best);
            has_any = TRUE;
        }
    }
    return has_any;
}

static void search_lane(const FwpSnapshot *snapshot, const FwpSearch *search, FwpRow *best)
{
    const FwpTrackInfo *info = fwp_lane_info(&search->lane, snapshot);

    if (info->kind == FWP_TRACK_REGION) {
        g_autoptr(GPtrArray) tracks = fwp_region_tracks(snapshot, &FWP_FILTER_ALL, info->name);

        for (guint i = 0; i < tracks->len; i++)
            search_track(snapshot, tracks->pdata[i], search, best);
        return;
    }

    const FwpTrack *activations = info->kind == FWP_TRACK_RUNNING
                                      ? fwp_lane_find_track(snapshot, info, FWP_TRACK_ACTIVATIONS)
                                      : NULL;

    search_track(snapshot,
                 activations ? activations : fwp_snapshot_track(snapshot, search->lane.track),
                 search, best);
}

gboolean fwp_occurrence_find(const FwpSnapshot *snapshot, const FwpSearch *search, FwpRange *found)
{
    FwpRow best = {0};

    if (!search->function)
        search_lane(snapshot, search, &best);
    else if (!search_tracks(snapshot, FWP_TRACK_CALLS, search, &best) &&
             search->seek != FWP_SEEK_LONGEST)
        search_tracks(snapshot, FWP_TRACK_EXECUTION, search, &best);
    *found = (FwpRange){best.time, best.time + CLAMP(best.span, 1, G_MAXINT64 - best.time)};
    return best.count > 0;
}
