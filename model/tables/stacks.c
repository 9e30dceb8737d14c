/* A stack's track has a row only for each new depth, so a range gives the deepest up to its end. */
#include "tables/builder.h"
#include "tables/filter.h"

#include <glib/gi18n.h>

enum {
    THREAD,
    CORE,
    BYTES,
    TIME,
    FUNCTION,
    FILE_NAME,
    LINE,
    PATH,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [THREAD] = {"thread", N_("Task or interrupt"), FWP_COLUMN_TEXT},
    [CORE] = {"core", N_("Core"), FWP_COLUMN_ORDINAL},
    [BYTES] = {"bytes", N_("Bytes"), FWP_COLUMN_NUMBER},
    [TIME] = {"time", N_("First reached"), FWP_COLUMN_TIME},
    [FUNCTION] = {"function", N_("Function"), FWP_COLUMN_TEXT},
    [FILE_NAME] = {"file", N_("File"), FWP_COLUMN_PATH},
    [LINE] = {"line", N_("Line"), FWP_COLUMN_ORDINAL},
    [PATH] = {"path", N_("Call path"), FWP_COLUMN_TEXT},
};

typedef struct {
    FwpKey thread;
    guint core;
    FwpRow row;
} Deepest;

/* NULL if the site tells none. */
static char *call_path(const FwpSnapshot *snapshot, const FwpSite *site)
{
    GString *path = g_string_new(NULL);

    for (const FwpFrame *frame = fwp_snapshot_frame(snapshot, site->frame); frame->parent;
         frame = fwp_snapshot_frame(snapshot, frame->parent)) {
        g_autofree char *name =
            fwp_function_id_name(snapshot, fwp_function_id_of_frame(snapshot, frame));

        g_string_prepend(path, path->len > 0 ? ";" : "");
        g_string_prepend(path, name);
    }
    return g_string_free(path, path->len == 0);
}

static void add_row(FwpTable *table, const FwpSnapshot *snapshot, const Deepest *deepest)
{
    const FwpSite *site = fwp_snapshot_site(snapshot, deepest->row.key);
    const FwpLineSpan *span = fwp_program_line_at(fwp_snapshot_program(snapshot), site->address);
    FwpFunctionId function = fwp_function_id_at(snapshot, site->address, FALSE);
    g_autofree char *path = call_path(snapshot, site);

    fwp_table_add_row(table, (guint64)deepest->core << 32 | deepest->thread, function);
    fwp_table_set_text(table, THREAD, fwp_snapshot_thread_name(snapshot, deepest->thread));
    fwp_table_set_integer(table, CORE, deepest->core);
    fwp_table_set_integer(table, BYTES, deepest->row.value);
    fwp_table_set_time(table, TIME, snapshot, deepest->row.time);
    fwp_table_set_function(table, FUNCTION, snapshot, function);
    if (span)
        fwp_table_set_place(table, FILE_NAME, LINE, snapshot, span->file, span->line);
    fwp_table_set_text(table, PATH, path);
}

static int compare_depths(gconstpointer left, gconstpointer right)
{
    const Deepest *a = left, *b = right;

    return (a->row.value < b->row.value) - (a->row.value > b->row.value);
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(filter, snapshot, FWP_TRACK_STACKS);
    g_autoptr(FwpRows) rows = fwp_rows_new(tracks, 0, FWP_FORWARDS);
    g_autoptr(GArray) by_thread = g_array_new(FALSE, TRUE, sizeof(Deepest));
    const FwpTrack *track = NULL;

    g_array_set_size(by_thread, fwp_snapshot_n_threads(snapshot));
    for (const FwpRow *row; (row = fwp_rows_next(rows, &track)) && row->time < filter->range.to;) {
        FwpKey thread = fwp_site_thread(snapshot, fwp_snapshot_site(snapshot, row->key));

        if (thread < by_thread->len &&
            row->value > g_array_index(by_thread, Deepest, thread).row.value)
            g_array_index(by_thread, Deepest, thread) =
                (Deepest){thread, fwp_track_info(track)->core, *row};
    }
    g_array_sort(by_thread, compare_depths);
    for (guint i = 0; i < by_thread->len; i++) {
        const Deepest *deepest = &g_array_index(by_thread, Deepest, i);

        if (deepest->thread && fwp_filter_has_thread(filter, snapshot, deepest->thread))
            add_row(table, snapshot, deepest);
    }
}

const FwpTableType fwp_stacks_table = {
    "stacks",
    N_("Stacks"),
    N_("The deepest stack use of each task and interrupt, and its call path"),
    columns,
    N_COLUMNS,
    build,
};
