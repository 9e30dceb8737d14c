#include "file/sorter.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    goffset offset, end; /* of what is still in the file */
    guint8 *buffer;
    gsize at, size;
} Run;

struct FwpSorter {
    gsize item_size, run_size;
    GCompareDataFunc compare;
    guint8 *items; /* the newest run; later, the buffers of all runs */
    gsize size;
    gboolean is_in_order;

    FILE *file;
    goffset file_size;
    int failure;
    GArray *runs;
    GPtrArray *heap; /* of the runs that have items left; NULL until the first is read */
    gsize buffer_size;
    gint64 n_added, n_read;
};

FwpSorter *fwp_sorter_new(gsize item_size, guint items_per_run, GCompareDataFunc compare)
{
    FwpSorter *sorter = g_new0(FwpSorter, 1);

    sorter->item_size = item_size;
    sorter->run_size = item_size * items_per_run;
    sorter->compare = compare;
    sorter->items = g_malloc(sorter->run_size);
    sorter->is_in_order = TRUE;
    sorter->runs = g_array_new(FALSE, FALSE, sizeof(Run));
    return sorter;
}

void fwp_sorter_free(FwpSorter *sorter)
{
    g_clear_pointer(&sorter->file, fclose);
    g_clear_pointer(&sorter->heap, g_ptr_array_unref);
    g_array_unref(sorter->runs);
    g_free(sorter->items);
    g_free(sorter);
}

static void sort_run(FwpSorter *sorter)
{
    if (!sorter->is_in_order)
        g_qsort_with_data(sorter->items, (int)(sorter->size / sorter->item_size), sorter->item_size,
                          sorter->compare, NULL);
    sorter->is_in_order = TRUE;
}

/* Not tmpfile(), which ignores TMPDIR. */
static FILE *open_scratch(void)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("fwprof-XXXXXX", &path, NULL);

    if (fd < 0)
        return NULL;
    unlink(path);
    return fdopen(fd, "w+");
}

static void write_run(FwpSorter *sorter)
{
    Run run = {sorter->file_size, sorter->file_size + (goffset)sorter->size};

    sort_run(sorter);
    if (!sorter->file)
        sorter->file = open_scratch();
    if (!sorter->file || fwrite(sorter->items, sorter->size, 1, sorter->file) != 1 ||
        fflush(sorter->file) != 0)
        sorter->failure = errno ? errno : EIO;
    else
        g_array_append_val(sorter->runs, run);
    sorter->file_size = run.end;
    sorter->size = 0;
}

void fwp_sorter_add(FwpSorter *sorter, gconstpointer item)
{
    if (sorter->size == sorter->run_size)
        write_run(sorter);

    guint8 *place = sorter->items + sorter->size;

    if (sorter->size && sorter->compare(place - sorter->item_size, item, NULL) > 0)
        sorter->is_in_order = FALSE;
    memcpy(place, item, sorter->item_size);
    sorter->size += sorter->item_size;
    sorter->n_added++;
}

/* FALSE at the end of the run. */
static gboolean refill(FwpSorter *sorter, Run *run)
{
    run->at = 0;
    run->size = MIN(sorter->buffer_size, (gsize)(run->end - run->offset));
    if (run->size &&
        pread(fileno(sorter->file), run->buffer, run->size, run->offset) != (gssize)run->size) {
        sorter->failure = EIO;
        return FALSE;
    }
    run->offset += (goffset)run->size;
    return run->size > 0;
}

static gboolean comes_first(const FwpSorter *sorter, const Run *a, const Run *b)
{
    int order = sorter->compare(a->buffer + a->at, b->buffer + b->at, NULL);

    return order < 0 || (order == 0 && a < b);
}

static void sift_down(const FwpSorter *sorter, guint parent)
{
    gpointer *runs = sorter->heap->pdata;

    for (guint child; (child = 2 * parent + 1) < sorter->heap->len; parent = child) {
        gpointer sinking = runs[parent];

        if (child + 1 < sorter->heap->len && comes_first(sorter, runs[child + 1], runs[child]))
            child++;
        if (!comes_first(sorter, runs[child], sinking))
            return;
        runs[parent] = runs[child];
        runs[child] = sinking;
    }
}

static void start_merging(FwpSorter *sorter)
{
    sorter->heap = g_ptr_array_new();
    if (!sorter->runs->len) {
        sort_run(sorter);
        g_array_append_vals(sorter->runs, &(Run){.buffer = sorter->items, .size = sorter->size}, 1);
        if (sorter->size)
            g_ptr_array_add(sorter->heap, sorter->runs->data);
        return;
    }
    write_run(sorter);

    guint n_runs = sorter->runs->len;

    sorter->buffer_size = MAX(sorter->run_size / sorter->item_size / n_runs, 1) * sorter->item_size;
    sorter->items = g_realloc_n(sorter->items, n_runs, sorter->buffer_size);
    for (guint i = 0; i < n_runs; i++) {
        Run *run = &g_array_index(sorter->runs, Run, i);

        run->buffer = sorter->items + i * sorter->buffer_size;
        if (refill(sorter, run))
            g_ptr_array_add(sorter->heap, run);
    }
    for (guint i = sorter->heap->len / 2; i-- > 0;)
        sift_down(sorter, i);
}

gconstpointer fwp_sorter_next(FwpSorter *sorter)
{
    if (!sorter->heap) {
        start_merging(sorter);
    } else if (sorter->heap->len) {
        Run *used = sorter->heap->pdata[0];

        used->at += sorter->item_size;
        if (used->at == used->size && !refill(sorter, used))
            g_ptr_array_remove_index_fast(sorter->heap, 0);
        sift_down(sorter, 0);
    }
    if (!sorter->heap->len || sorter->failure)
        return NULL;

    const Run *first = sorter->heap->pdata[0];

    sorter->n_read++;
    return first->buffer + first->at;
}

double fwp_sorter_progress(const FwpSorter *sorter)
{
    return (double)sorter->n_read / (double)MAX(sorter->n_added, 1);
}

gboolean fwp_sorter_check(const FwpSorter *sorter, GError **error)
{
    return !sorter->failure ||
           fwp_fail(error, FWP_ERROR_FAILED,
                    _("cannot sort the events in %s: %s; set TMPDIR to a folder with room"),
                    g_get_tmp_dir(), g_strerror(sorter->failure));
}
