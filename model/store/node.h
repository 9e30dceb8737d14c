/* A track's rows lie in pages, under a pyramid of nodes that sum them up. Private to the store.
 *
 * The pyramid is written from the bottom as rows arrive, so a track is a short list of roots: at
 * most seven of each level. */
#pragma once

#include "store/columns.h"
#include "store/track.h"

#define FWP_PAGE_ROWS 256
#define FWP_NODE_CHILDREN 8
#define FWP_MAX_LEVELS 20

typedef struct {
    guint64 offset;  /* of its record */
    guint32 level;   /* 0 for a page */
    FwpKey peak_key; /* of the row with the longest span, or among equals the largest value */
    gint64 peak_span, peak_value;
    guint64 n_rows;
    gint64 first, last; /* the times at which its first and last rows start */
    gint64 end;         /* the latest that any of them ends */
    gint64 count;
    double sum;
    gint64 min, max;
    guint64 floor; /* not stored: its records lie above this offset, so no two nodes share any */
} FwpNode;

extern const FwpLayout fwp_node_layout;

/* These sum up at least one row or child, and leave the offset to the caller. */
FwpNode fwp_node_of_rows(const FwpTrackInfo *info, const FwpRow *rows, guint n_rows);
FwpNode fwp_node_of_children(const FwpNode *children, guint n_children);

static inline gboolean fwp_node_outranks(const FwpNode *node, gint64 span, gint64 value)
{
    return node->peak_span > span || (node->peak_span == span && node->peak_value > value);
}
