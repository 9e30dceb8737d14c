#include "window-private.h"

#include "base/error.h"
#include "export/csv.h"

#include <glib/gi18n.h>

typedef struct {
    char *path;
    FwpListing *listing;   /* for one view */
    FwpSnapshot *snapshot; /* for all tables */
    FwpFilter filter;
} Export;

static void export_free(gpointer data)
{
    Export *export = data;

    g_clear_pointer(&export->listing, fwp_listing_unref);
    g_clear_pointer(&export->snapshot, fwp_snapshot_unref);
    g_free(export->path);
    g_free(export);
}

static void write_csv(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    Export *export = data;
    GError *error = NULL;

    if (export->listing
            ? fwp_csv_save(export->listing->table, export->listing->order, export->path, &error)
            : fwp_csv_export(export->snapshot, &export->filter, export->path, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void on_written(GObject *source, GAsyncResult *result, gpointer window)
{
    g_autoptr(GError) error = NULL;

    if (source)
        fwp_timeline_export_finish(FWP_TIMELINE(source), result, &error);
    else
        g_task_propagate_boolean(G_TASK(result), &error);
    fwp_window_end_write(window, _("Exported"), error);
}

static void start(FwpWindow *window, Export export)
{
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_written, window);

    fwp_window_begin_write(window);
    g_task_set_task_data(task, g_memdup2(&export, sizeof export), export_free);
    g_task_run_in_thread(task, write_csv);
}

static void write_listing(FwpWindow *window, FwpListing *listing, const char *path)
{
    g_autoptr(GError) error = NULL;

    if (listing) {
        start(window, (Export){g_strdup(path), fwp_listing_ref(listing)});
        return;
    }
    fwp_fail(&error, FWP_ERROR_FAILED, _("That view shows nothing, so there is nothing to export"));
    fwp_window_show_error(window, error);
}

static FwpListing *table_listing(FwpWindow *window)
{
    FwpTableView *table = fwp_tabs_table(fwp_workspace_tabs(window->workspace));

    return table ? fwp_table_view_listing(table) : NULL;
}

static FwpListing *source_listing(FwpWindow *window)
{
    return fwp_source_view_listing(fwp_workspace_source(window->workspace));
}

static void write_table(gpointer window, const char *path)
{
    write_listing(window, table_listing(window), path);
}

static void write_source(gpointer window, const char *path)
{
    write_listing(window, source_listing(window), path);
}

static void write_timeline(gpointer window, const char *path)
{
    fwp_window_begin_write(window);
    fwp_timeline_export_async(fwp_workspace_timeline(FWP_WINDOW(window)->workspace), path,
                              on_written, window);
}

static void write_all(gpointer window, const char *path)
{
    FwpViewState *state = FWP_WINDOW(window)->state;

    if (fwp_view_state_snapshot(state))
        start(window,
              (Export){g_strdup(path), NULL, fwp_snapshot_ref(fwp_view_state_snapshot(state)),
                       *fwp_view_state_filter(state)});
}

static void export_view(FwpWindow *window, GVariant *path, const char *id,
                        void (*write)(gpointer window, const char *path))
{
    g_autofree char *suffix = g_strdup_printf("-%s.csv", id);

    fwp_window_with_path(window, path, _("Export as CSV"), GTK_FILE_CHOOSER_ACTION_SAVE, suffix,
                         write);
}

static const char *id_of(const FwpListing *listing)
{
    return listing ? fwp_table_type(listing->table)->id : "table";
}

static void export_table(GSimpleAction *action, GVariant *path, gpointer window)
{
    export_view(window, path, id_of(table_listing(window)), write_table);
}

static void export_source(GSimpleAction *action, GVariant *path, gpointer window)
{
    export_view(window, path, id_of(source_listing(window)), write_source);
}

static void export_timeline(GSimpleAction *action, GVariant *path, gpointer window)
{
    export_view(window, path, "timeline", write_timeline);
}

static void export_all(GSimpleAction *action, GVariant *path, gpointer window)
{
    fwp_window_with_path(window, path, _("Export All Tables to a New Folder"),
                         GTK_FILE_CHOOSER_ACTION_SAVE, "-tables", write_all);
}

void fwp_window_add_export_actions(FwpWindow *window)
{
    static const GActionEntry actions[] = {
        {"export-table", export_table, "s"},
        {"export-source", export_source, "s"},
        {"export-timeline", export_timeline, "s"},
        {"export-all", export_all, "s"},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(window), actions, G_N_ELEMENTS(actions), window);
}
