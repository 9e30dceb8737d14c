#include "workspace.h"

#include "status-bar.h"

#include <glib/gi18n.h>

#define TIMELINE_SHARE 0.47
#define TABLES_SHARE 0.56

struct _FwpWorkspace {
    GtkBox parent;
    GtkWidget *timeline, *source;
    GtkNotebook *tables;
    GtkPaned *rows, *columns;
};

G_DEFINE_FINAL_TYPE(FwpWorkspace, fwp_workspace, GTK_TYPE_BOX)

static void on_state_changed(FwpWorkspace *workspace, FwpViewChange change, FwpViewState *state)
{
    const FwpSnapshot *snapshot = fwp_view_state_snapshot(state);

    if (snapshot)
        gtk_widget_set_visible(workspace->timeline,
                               fwp_snapshot_timing(snapshot) != FWP_TIMING_NONE);
}

/* A paned takes its position in pixels, so that has to wait for its first size. */
static gboolean share_out_room(GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
    FwpWorkspace *workspace = FWP_WORKSPACE(widget);
    int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);

    if (width == 0)
        return G_SOURCE_CONTINUE;
    gtk_paned_set_position(workspace->rows, (int)(height * TIMELINE_SHARE));
    gtk_paned_set_position(workspace->columns, (int)(width * TABLES_SHARE));
    return G_SOURCE_REMOVE;
}

static void fwp_workspace_class_init(FwpWorkspaceClass *class)
{
}

static void fwp_workspace_init(FwpWorkspace *workspace)
{
    gtk_widget_add_tick_callback(GTK_WIDGET(workspace), share_out_room, NULL, NULL);
}

static GtkNotebook *tables_new(FwpViewState *state)
{
    static const char *const in_source_pane[] = {"lines", "instructions", NULL};
    GtkNotebook *tables = g_object_new(GTK_TYPE_NOTEBOOK, "name", "tables", "scrollable", TRUE,
                                       "show-border", FALSE, NULL);

    gtk_widget_add_css_class(GTK_WIDGET(tables), "tables");
    for (const FwpTableType *const *type = fwp_table_types; *type; type++) {
        if (!g_strv_contains(in_source_pane, (*type)->id))
            gtk_notebook_append_page(tables, fwp_table_view_new(state, *type),
                                     g_object_new(GTK_TYPE_LABEL, "label", _((*type)->title),
                                                  "tooltip-text", _((*type)->summary), NULL));
    }
    return tables;
}

static GtkPaned *paned_new(GtkOrientation orientation, gpointer start, gpointer end)
{
    return g_object_new(GTK_TYPE_PANED, "orientation", orientation, "start-child", start,
                        "end-child", end, "shrink-start-child", FALSE, "shrink-end-child", FALSE,
                        "vexpand", TRUE, NULL);
}

FwpWorkspace *fwp_workspace_new(FwpViewState *state)
{
    FwpWorkspace *workspace =
        g_object_new(FWP_TYPE_WORKSPACE, "orientation", GTK_ORIENTATION_VERTICAL, NULL);

    workspace->timeline = fwp_timeline_new(state);
    workspace->tables = tables_new(state);
    workspace->source = fwp_source_view_new(state);
    workspace->columns =
        paned_new(GTK_ORIENTATION_HORIZONTAL, workspace->tables, workspace->source);
    workspace->rows = paned_new(GTK_ORIENTATION_VERTICAL, workspace->timeline, workspace->columns);
    gtk_widget_set_name(workspace->timeline, "timeline");
    gtk_box_append(GTK_BOX(workspace), GTK_WIDGET(workspace->rows));
    gtk_box_append(GTK_BOX(workspace), fwp_status_bar_new(state));
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), workspace,
                            G_CONNECT_SWAPPED);
    return workspace;
}

FwpTimeline *fwp_workspace_timeline(FwpWorkspace *workspace)
{
    return FWP_TIMELINE(workspace->timeline);
}

FwpSourceView *fwp_workspace_source(FwpWorkspace *workspace)
{
    return FWP_SOURCE_VIEW(workspace->source);
}

FwpTableView *fwp_workspace_table(FwpWorkspace *workspace)
{
    return FWP_TABLE_VIEW(gtk_notebook_get_nth_page(
        workspace->tables, gtk_notebook_get_current_page(workspace->tables)));
}
