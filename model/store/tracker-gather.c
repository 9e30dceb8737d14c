/* A simulator makes calls faster than a disk takes them. Between two flushes, each frame's calls
 * shrink to the shortest, the longest and one row for the rest, so totals and extremes stay exact.
 */
#include "store/tracker-private.h"

typedef struct {
    FwpSinkTrack *track;
    FwpRow shortest, longest;
    gint64 count, value;
    gint64 first, end;
    guint64 time_sum, span_sum; /* to recover a third call exactly; they may wrap */
} Gathered;

typedef struct {
    FwpSinkTrack *track;
    FwpRow row;
} Pending;

struct FwpGatherer {
    GArray *slots;    /* of guint32, by frame: an index into @gathered, plus 1 */
    GArray *gathered; /* of Gathered */
    GArray *pending;  /* of Pending */
};

FwpGatherer *fwp_gatherer_new(void)
{
    FwpGatherer *gatherer = g_new(FwpGatherer, 1);

    gatherer->slots = g_array_new(FALSE, TRUE, sizeof(guint32));
    gatherer->gathered = g_array_new(FALSE, FALSE, sizeof(Gathered));
    gatherer->pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    return gatherer;
}

void fwp_gatherer_free(FwpGatherer *gatherer)
{
    g_array_unref(gatherer->slots);
    g_array_unref(gatherer->gathered);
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
    Gathered first = {
        track,      *call,     *call, 1, call->value, call->time, call->time + call->span,
        call->time, call->span};

    if (call->key >= gatherer->slots->len)
        g_array_set_size(gatherer->slots, call->key + 1);
    g_array_index(gatherer->slots, guint32, call->key) =
        g_array_append_val(gatherer->gathered, first)->len;
}

void fwp_gatherer_add(FwpGatherer *gatherer, FwpSinkTrack *track, const FwpRow *call)
{
    guint32 slot =
        call->key < gatherer->slots->len ? g_array_index(gatherer->slots, guint32, call->key) : 0;

    if (call->value == FWP_UNMEASURED) {
        add_pending(gatherer, track, *call);
        return;
    }
    if (!slot || g_array_index(gatherer->gathered, Gathered, slot - 1).track != track) {
        add_first(gatherer, track, call);
        return;
    }

    Gathered *calls = &g_array_index(gatherer->gathered, Gathered, slot - 1);

    /* The second call always takes one of the two places, so they are never the same call. */
    if (call->value < calls->shortest.value)
        calls->shortest = *call;
    else if (call->value > calls->longest.value || calls->count == 1)
        calls->longest = *call;
    calls->count++;
    calls->value += call->value;
    calls->end = call->time + call->span;
    calls->time_sum += call->time;
    calls->span_sum += call->span;
}

static void split(FwpGatherer *gatherer, const Gathered *calls)
{
    const FwpRow *shortest = &calls->shortest, *longest = &calls->longest;
    FwpRow rest = {calls->first, calls->end - calls->first, shortest->key, calls->count - 2,
                   calls->value - shortest->value - longest->value};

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
    for (guint i = 0; i < gatherer->gathered->len; i++) {
        const Gathered *calls = &g_array_index(gatherer->gathered, Gathered, i);

        g_array_index(gatherer->slots, guint32, calls->shortest.key) = 0;
        split(gatherer, calls);
    }
    g_array_sort(gatherer->pending, compare_times);
    for (guint i = 0; i < gatherer->pending->len; i++) {
        const Pending *pending = &g_array_index(gatherer->pending, Pending, i);

        fwp_sink_append(pending->track, pending->row);
    }
    g_array_set_size(gatherer->gathered, 0);
    g_array_set_size(gatherer->pending, 0);
}
