/* A simulator makes calls faster than a disk takes them. Between two flushes, each frame's calls
 * shrink to the shortest, the longest and one row for the rest, so totals and extremes stay exact.
 */
#include "store/tracker-private.h"

typedef struct {
    FwpCallTally tally;
    FwpSinkTrack *track;
    FwpRow shortest, longest;
    gint64 first;
    guint64 time_sum, span_sum; /* to recover a third call exactly; they may wrap */
} Gathered;

typedef struct {
    FwpSinkTrack *track;
    FwpRow row;
} Pending;

struct FwpGatherer {
    GPtrArray *by_frame; /* of Gathered */
    GPtrArray *gathered; /* owns them, and keeps them for later use */
    guint n_gathered;
    GArray *pending; /* of Pending */
};

FwpGatherer *fwp_gatherer_new(void)
{
    FwpGatherer *gatherer = g_new0(FwpGatherer, 1);

    gatherer->by_frame = g_ptr_array_new();
    gatherer->gathered = g_ptr_array_new_with_free_func(g_free);
    gatherer->pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    return gatherer;
}

void fwp_gatherer_free(FwpGatherer *gatherer)
{
    g_ptr_array_unref(gatherer->by_frame);
    g_ptr_array_unref(gatherer->gathered);
    g_array_unref(gatherer->pending);
    g_free(gatherer);
}

static void add_pending(FwpGatherer *gatherer, FwpSinkTrack *track, FwpRow row)
{
    g_array_append_vals(gatherer->pending, &(Pending){track, row}, 1);
}

G_GNUC_NO_INLINE static void add_first(FwpGatherer *gatherer, FwpSinkTrack *track,
                                       const FwpRow *call)
{
    if (gatherer->n_gathered == gatherer->gathered->len)
        g_ptr_array_add(gatherer->gathered, g_new(Gathered, 1));
    if (call->key >= gatherer->by_frame->len)
        g_ptr_array_set_size(gatherer->by_frame, (int)call->key + 1);

    Gathered *calls = gatherer->gathered->pdata[gatherer->n_gathered++];
    *calls = (Gathered){{call->value, call->value, 1, call->value, call->time + call->span},
                        track,
                        *call,
                        *call,
                        call->time,
                        call->time,
                        call->span};
    gatherer->by_frame->pdata[call->key] = calls;
}

static inline Gathered *find(const FwpGatherer *gatherer, const FwpSinkTrack *track, FwpKey frame)
{
    Gathered *calls = frame < gatherer->by_frame->len ? gatherer->by_frame->pdata[frame] : NULL;

    return calls && calls->track == track ? calls : NULL;
}

void fwp_gatherer_add(FwpGatherer *gatherer, FwpSinkTrack *track, const FwpRow *call)
{
    Gathered *calls = find(gatherer, track, call->key);

    if (call->value == FWP_UNMEASURED) {
        add_pending(gatherer, track, *call);
        return;
    }
    if (!calls) {
        add_first(gatherer, track, call);
        return;
    }

    /* The second call always takes one of the two places, so they are never the same call. */
    FwpCallTally *tally = &calls->tally;
    if (call->value < tally->shortest) {
        calls->shortest = *call;
        tally->shortest = call->value;
    } else if (call->value > tally->longest || tally->count == 1) {
        calls->longest = *call;
        tally->longest = call->value;
    }
    tally->count++;
    tally->value += call->value;
    tally->end = call->time + call->span;
    calls->time_sum += call->time;
    calls->span_sum += call->span;
}

/* Up to the third call, there is more to keep than a tally holds. */
FwpCallTally *fwp_gatherer_tally(FwpGatherer *gatherer, const FwpSinkTrack *track, FwpKey frame)
{
    Gathered *calls = find(gatherer, track, frame);

    return calls && calls->tally.count >= 3 ? &calls->tally : NULL;
}

static void split(FwpGatherer *gatherer, const Gathered *calls)
{
    const FwpRow *shortest = &calls->shortest, *longest = &calls->longest;
    FwpRow rest = {calls->first, calls->tally.end - calls->first, shortest->key,
                   calls->tally.count - 2, calls->tally.value - shortest->value - longest->value};

    if (rest.count == 1) {
        rest.time = (gint64)(calls->time_sum - shortest->time - longest->time);
        rest.span = (gint64)(calls->span_sum - shortest->span - longest->span);
    }
    if (rest.count > 0)
        add_pending(gatherer, calls->track, rest);
    if (rest.count >= 0)
        add_pending(gatherer, calls->track, *longest);
    add_pending(gatherer, calls->track, *shortest);
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    gint64 left = ((const Pending *)a)->row.time, right = ((const Pending *)b)->row.time;

    return (left > right) - (left < right);
}

void fwp_gatherer_flush(FwpGatherer *gatherer)
{
    for (guint i = 0; i < gatherer->n_gathered; i++) {
        const Gathered *calls = gatherer->gathered->pdata[i];

        gatherer->by_frame->pdata[calls->shortest.key] = NULL;
        split(gatherer, calls);
    }
    g_array_sort(gatherer->pending, compare_times);
    for (guint i = 0; i < gatherer->pending->len; i++) {
        const Pending *pending = &g_array_index(gatherer->pending, Pending, i);

        fwp_sink_append(pending->track, pending->row);
    }
    gatherer->n_gathered = 0;
    g_array_set_size(gatherer->pending, 0);
}
