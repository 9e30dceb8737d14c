#include "store/snapshot-private.h"
#include "store/tally.h"

typedef struct {
    const FwpTrack *track;
    FwpRange range;
    FwpTally tally;
    gboolean cut;
    GArray *stored; /* room for one node's totals */
    FwpRow rows[FWP_PAGE_ROWS];
} Walk;

static void add_node(Walk *walk, const FwpNode *node)
{
    FwpRange range = walk->range;

    if (!fwp_node_touches(node, range))
        return;
    if (node->level == 0) {
        guint n_rows = fwp_track_read_page(walk->track, node, walk->rows);

        fwp_tally_add_rows(&walk->tally, walk->rows, n_rows, range, &walk->cut);
        return;
    }

    FwpNode children[FWP_NODE_CHILDREN];
    guint64 totals = 0;
    guint n_children = fwp_track_read_children(walk->track, node, children, &totals);

    if (totals && node->first >= range.from && node->last < range.to && node->end <= range.to) {
        guint n_totals = fwp_track_read_totals(walk->track, totals, walk->stored);

        fwp_tally_add_totals(&walk->tally, (FwpTotal *)walk->stored->data, n_totals);
        return;
    }
    for (guint i = 0; i < n_children; i++)
        add_node(walk, &children[i]);
}

GArray *fwp_track_totals(const FwpTrack *track, FwpRange range, gboolean *cut)
{
    g_autoptr(GArray) stored = g_array_new(FALSE, FALSE, sizeof(FwpTotal));
    Walk walk = {track, {MAX(range.from, 0), range.to}, .stored = stored};

    fwp_tally_init(&walk.tally, &track->info);
    for (guint i = 0; i < track->roots->len && walk.range.from < range.to; i++)
        add_node(&walk, &g_array_index(track->roots, FwpNode, i));
    if (cut && walk.cut)
        *cut = TRUE;

    GArray *totals = g_steal_pointer(&walk.tally.totals);

    fwp_tally_clear(&walk.tally);
    return totals;
}
