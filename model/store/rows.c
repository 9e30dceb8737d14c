#include "store/snapshot-private.h"

guint64 fwp_track_n_rows(const FwpTrack *track)
{
    guint64 n_rows = 0;

    for (guint i = 0; i < track->roots->len; i++)
        n_rows += g_array_index(track->roots, FwpNode, i).n_rows;
    return n_rows;
}

static guint64 count_before(const FwpTrack *track, const FwpNode *nodes, guint n_nodes, gint64 time)
{
    guint64 before = 0;
    guint i = 0;

    for (; i < n_nodes && nodes[i].last < time; i++)
        before += nodes[i].n_rows;
    if (i == n_nodes || nodes[i].first >= time)
        return before;

    if (nodes[i].level > 0) {
        FwpNode children[FWP_NODE_CHILDREN];
        guint n_children = fwp_track_read_children(track, &nodes[i], children, NULL);

        return before + count_before(track, children, n_children, time);
    }

    FwpRow rows[FWP_PAGE_ROWS];
    guint n_rows = fwp_track_read_page(track, &nodes[i], rows);

    for (guint row = 0; row < n_rows && rows[row].time < time; row++)
        before++;
    return before;
}

guint64 fwp_track_find(const FwpTrack *track, gint64 time)
{
    return count_before(track, (const FwpNode *)track->roots->data, track->roots->len, time);
}

static guint64 round_among(const FwpTrack *track, const FwpNode *nodes, guint n_nodes,
                           guint64 position, guint64 max_rows)
{
    FwpNode children[FWP_NODE_CHILDREN];
    guint64 start = 0;
    guint i = 0;

    for (; i < n_nodes && start + nodes[i].n_rows <= position; i++)
        start += nodes[i].n_rows;
    if (i == n_nodes || nodes[i].n_rows <= max_rows)
        return start;
    if (nodes[i].level == 0)
        return position;
    return start + round_among(track, children,
                               fwp_track_read_children(track, &nodes[i], children, NULL),
                               position - start, max_rows);
}

guint64 fwp_track_round_position(const FwpTrack *track, guint64 position, guint64 max_rows)
{
    return round_among(track, (const FwpNode *)track->roots->data, track->roots->len, position,
                       max_rows);
}

typedef struct {
    const FwpTrack *track;
    guint64 skip;
    FwpRow *out;
    guint wanted;
    FwpRow page[FWP_PAGE_ROWS];
} Copy;

static void copy_page(Copy *copy, const FwpNode *page)
{
    guint n_rows = fwp_track_read_page(copy->track, page, copy->page);
    guint skipped = MIN(copy->skip, n_rows), taken = MIN(copy->wanted, n_rows - skipped);

    memcpy(copy->out, copy->page + skipped, taken * sizeof(FwpRow));
    copy->out += taken;
    copy->wanted -= taken;
    copy->skip = 0;
}

static void copy_nodes(Copy *copy, const FwpNode *nodes, guint n_nodes)
{
    FwpNode children[FWP_NODE_CHILDREN];

    for (guint i = 0; i < n_nodes && copy->wanted; i++) {
        if (copy->skip >= nodes[i].n_rows)
            copy->skip -= nodes[i].n_rows;
        else if (nodes[i].level == 0)
            copy_page(copy, &nodes[i]);
        else
            copy_nodes(copy, children,
                       fwp_track_read_children(copy->track, &nodes[i], children, NULL));
    }
}

guint fwp_track_read(const FwpTrack *track, guint64 position, FwpRow *rows, guint n_rows)
{
    Copy copy = {track, position, rows, n_rows};

    copy_nodes(&copy, (const FwpNode *)track->roots->data, track->roots->len);
    return n_rows - copy.wanted;
}

/* Reads one track a buffer at a time. Buffers start small, since most lists stop after a screen. */
typedef struct {
    const FwpTrack *track;
    guint order;
    guint64 position; /* where the rows that are not yet buffered begin */
    FwpRow *buffer;
    guint capacity, n_left;
    const FwpRow *row;
} Cursor;

#define FIRST_CAPACITY 16
#define LAST_CAPACITY (4 * FWP_PAGE_ROWS)

struct FwpRows {
    FwpDirection direction;
    Cursor *heap; /* the cursor whose row comes next is at the top */
    guint n_cursors;
    FwpRow current;
};

static gboolean step(Cursor *cursor, FwpDirection direction)
{
    if (cursor->n_left > 1) {
        cursor->n_left--;
        cursor->row += direction == FWP_FORWARDS ? 1 : -1;
        return TRUE;
    }

    cursor->capacity = CLAMP(cursor->capacity * 4, FIRST_CAPACITY, LAST_CAPACITY);
    cursor->buffer = g_renew(FwpRow, cursor->buffer, cursor->capacity);
    if (direction == FWP_FORWARDS) {
        cursor->n_left =
            fwp_track_read(cursor->track, cursor->position, cursor->buffer, cursor->capacity);
        cursor->position += cursor->n_left;
        cursor->row = cursor->buffer;
    } else {
        guint wanted = MIN(cursor->capacity, cursor->position);

        cursor->position -= wanted;
        cursor->n_left = fwp_track_read(cursor->track, cursor->position, cursor->buffer, wanted);
        cursor->row = cursor->buffer + MAX(cursor->n_left, 1) - 1;
    }
    if (!cursor->n_left)
        g_clear_pointer(&cursor->buffer, g_free);
    return cursor->n_left > 0;
}

static gboolean comes_before(const FwpRows *rows, const Cursor *a, const Cursor *b)
{
    gboolean is_earlier =
        a->row->time != b->row->time ? a->row->time < b->row->time : a->order < b->order;

    return is_earlier == (rows->direction == FWP_FORWARDS);
}

static void sift_down(FwpRows *rows, guint parent)
{
    Cursor *heap = rows->heap;

    for (guint child; (child = 2 * parent + 1) < rows->n_cursors; parent = child) {
        if (child + 1 < rows->n_cursors && comes_before(rows, &heap[child + 1], &heap[child]))
            child++;
        if (!comes_before(rows, &heap[child], &heap[parent]))
            return;

        Cursor lower = heap[parent];

        heap[parent] = heap[child];
        heap[child] = lower;
    }
}

FwpRows *fwp_rows_new(const GPtrArray *tracks, gint64 time, FwpDirection direction)
{
    FwpRows *rows = g_new0(FwpRows, 1);

    rows->direction = direction;
    rows->heap = g_new(Cursor, tracks->len);
    for (guint i = 0; i < tracks->len; i++) {
        Cursor cursor = {tracks->pdata[i], i, fwp_track_find(tracks->pdata[i], time)};

        if (step(&cursor, direction))
            rows->heap[rows->n_cursors++] = cursor;
    }
    for (guint i = rows->n_cursors / 2; i-- > 0;)
        sift_down(rows, i);
    return rows;
}

const FwpRow *fwp_rows_next(FwpRows *rows, const FwpTrack **track)
{
    if (!rows->n_cursors)
        return NULL;

    rows->current = *rows->heap->row;
    if (track)
        *track = rows->heap->track;
    if (!step(rows->heap, rows->direction))
        rows->heap[0] = rows->heap[--rows->n_cursors];
    sift_down(rows, 0);
    return &rows->current;
}

void fwp_rows_free(FwpRows *rows)
{
    for (guint i = 0; i < rows->n_cursors; i++)
        g_free(rows->heap[i].buffer);
    g_free(rows->heap);
    g_free(rows);
}
