#include "store/pyramid.h"

#include "store/node.h"
#include "store/tally.h"

/* Below this level, reading the rows is about as quick as reading totals. */
#define FIRST_TALLIED_LEVEL 2
/* Totals are stored only where they are this much shorter than their rows. */
#define ROWS_PER_TOTAL 16

struct FwpPyramid {
    guint32 track;
    FwpTrackInfo info;
    GArray *roots;                    /* of FwpNode, highest level first */
    FwpTally tallies[FWP_MAX_LEVELS]; /* of the node that is filling at each level */
    guint row_level;                  /* whose tally takes the rows; the levels below have none */
};

FwpPyramid *fwp_pyramid_new(guint32 track, FwpTrackKind kind, FwpEncoding encoding)
{
    FwpPyramid *pyramid = g_new0(FwpPyramid, 1);

    pyramid->track = track;
    pyramid->row_level = FIRST_TALLIED_LEVEL;
    pyramid->info = (FwpTrackInfo){.kind = kind, .encoding = encoding};
    pyramid->roots = g_array_new(FALSE, FALSE, sizeof(FwpNode));
    return pyramid;
}

void fwp_pyramid_free(FwpPyramid *pyramid)
{
    for (guint level = 0; level < FWP_MAX_LEVELS; level++)
        fwp_tally_clear(&pyramid->tallies[level]);
    g_array_unref(pyramid->roots);
    g_free(pyramid);
}

static FwpTally *tally_at(FwpPyramid *pyramid, guint level)
{
    if (!pyramid->tallies[level].totals)
        fwp_tally_init(&pyramid->tallies[level], &pyramid->info);
    return &pyramid->tallies[level];
}

/* While rows have too many keys for a level's totals to be stored, they pass that level by. */
static void adjust_row_level(FwpPyramid *pyramid, const FwpNode *node, guint n_totals)
{
    guint64 n_storable = node->n_rows / ROWS_PER_TOTAL;

    if (node->level != pyramid->row_level)
        return;
    if (n_totals > n_storable)
        pyramid->row_level++;
    else if (n_totals <= n_storable / 4 && node->level > FIRST_TALLIED_LEVEL)
        pyramid->row_level--;
}

/* Hands a full node's totals to its parent, and returns their offset if they are worth storing. */
static guint64 close_tally(FwpPyramid *pyramid, FwpWriter *writer, const FwpNode *node)
{
    const GArray *totals = pyramid->tallies[node->level].totals;
    guint64 offset = 0;

    if (!totals)
        return 0;
    if (totals->len <= MIN(node->n_rows / ROWS_PER_TOTAL, FWP_MAX_PACKED_ITEMS)) {
        fwp_columns_pack(&fwp_total_layout, totals->data, totals->len,
                         fwp_writer_begin(writer, FWP_RECORD_TOTALS, pyramid->track));
        offset = fwp_writer_end(writer);
    }
    fwp_tally_add_totals(tally_at(pyramid, node->level + 1), (FwpTotal *)totals->data, totals->len);
    adjust_row_level(pyramid, node, totals->len);
    fwp_tally_clear(&pyramid->tallies[node->level]);
    return offset;
}

static void join_full_levels(FwpPyramid *pyramid, FwpWriter *writer)
{
    GArray *roots = pyramid->roots;

    while (roots->len >= FWP_NODE_CHILDREN) {
        FwpNode *children = &g_array_index(roots, FwpNode, roots->len - FWP_NODE_CHILDREN);

        if (children[0].level != children[FWP_NODE_CHILDREN - 1].level)
            return;

        FwpNode parent = fwp_node_of_children(children, FWP_NODE_CHILDREN);
        guint64 totals = close_tally(pyramid, writer, &parent);
        GByteArray *payload = fwp_writer_begin(writer, FWP_RECORD_NODE, pyramid->track);

        g_byte_array_append(payload, (guint8 *)&totals, sizeof(totals));
        fwp_columns_pack(&fwp_node_layout, children, FWP_NODE_CHILDREN, payload);
        parent.offset = fwp_writer_end(writer);
        children[0] = parent;
        g_array_set_size(roots, roots->len - FWP_NODE_CHILDREN + 1);
    }
}

void fwp_pyramid_add_page(FwpPyramid *pyramid, FwpWriter *writer, const FwpRow *rows, guint n_rows)
{
    FwpNode page = fwp_node_of_rows(&pyramid->info, rows, n_rows);
    gboolean cut = FALSE;

    fwp_columns_pack(&fwp_row_layout, rows, n_rows,
                     fwp_writer_begin(writer, FWP_RECORD_PAGE, pyramid->track));
    page.offset = fwp_writer_end(writer);
    g_array_append_val(pyramid->roots, page);

    /* A log's keys never repeat, so its totals would only grow. */
    if (pyramid->info.kind != FWP_TRACK_LOG)
        fwp_tally_add_rows(tally_at(pyramid, pyramid->row_level), rows, n_rows, FWP_RANGE_ALL,
                           &cut);
    join_full_levels(pyramid, writer);
}

void fwp_pyramid_list_roots(const FwpPyramid *pyramid, GArray *offsets)
{
    for (guint i = 0; i < pyramid->roots->len; i++)
        g_array_append_val(offsets, g_array_index(pyramid->roots, FwpNode, i).offset);
}
