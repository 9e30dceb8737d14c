#include "table-view.h"

#include "job.h"
#include "table-grid.h"
#include "words.h"

#include <glib/gi18n.h>

typedef struct {
    FwpTablePosition start;
    guint64 rows_before;
} Page;

struct _FwpTableView {
    GtkBox parent;
    GtkEditable *search;
    GtkLabel *summary;
    GtkWidget *pager;
    GtkStack *stack;
    AdwStatusPage *message;
    FwpTableGrid *grid;

    FwpViewState *state;
    const FwpTableType *type;
    const FwpTableSource *source;
    FwpJob *job;
    FwpTable *table; /* NULL unless it is up to date, so that a new order need not build it */
    guint n_changes; /* of what the table is built from */
    GArray *pages;   /* of Page: the way to the one that is shown */
    GHashTable *folded;
    gboolean must_rewind;
};

G_DEFINE_FINAL_TYPE(FwpTableView, fwp_table_view, GTK_TYPE_BOX)

static guint picked_signal;

typedef struct {
    const FwpTableType *type;
    const FwpTableSource *source;
    FwpQuestion question;
    FwpArrangement arrangement;
    char *search;
    guint n_changes;
    FwpTable *table;
    FwpListing *listing;
    GError *error;
} Request;

static GHashTable *key_set_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void add_key(gpointer key, gpointer value, gpointer set)
{
    g_hash_table_add(set, g_memdup2(key, sizeof(guint64)));
}

static const Page *current_page(FwpTableView *view)
{
    return &g_array_index(view->pages, Page, view->pages->len - 1);
}

static gpointer prepare(gpointer widget)
{
    FwpTableView *view = widget;
    FwpQuestion question;

    if (!fwp_view_state_ask(view->state, &question))
        return NULL;

    Request *request = g_new0(Request, 1);

    request->type = view->type;
    request->source = view->source;
    request->question = question;
    request->arrangement.palette = question.palette;
    request->question.filter.start = current_page(view)->start;
    request->n_changes = view->n_changes;
    request->table = view->table ? fwp_table_ref(view->table) : NULL;
    request->search = g_strstrip(g_strdup(gtk_editable_get_text(view->search)));
    request->arrangement.search = *request->search ? request->search : NULL;
    request->arrangement.folded = key_set_new();
    if (!request->arrangement.search)
        g_hash_table_foreach(view->folded, add_key, request->arrangement.folded);
    fwp_table_grid_get_sort(view->grid, &request->arrangement);
    return request;
}

static void work(gpointer data)
{
    Request *request = data;
    const FwpQuestion *question = &request->question;

    if (!request->table && request->source->build)
        request->table = request->source->build(request->type, question, &request->error);
    else if (!request->table)
        request->table =
            fwp_table_build(request->type, question->snapshot, &question->filter, &request->error);
    if (request->table)
        request->listing = fwp_listing_new(request->table, &request->arrangement);
}

static void free_request(gpointer data)
{
    Request *request = data;

    fwp_question_clear(&request->question);
    g_hash_table_unref(request->arrangement.folded);
    g_clear_pointer(&request->table, fwp_table_unref);
    g_clear_pointer(&request->listing, fwp_listing_unref);
    g_clear_error(&request->error);
    g_free(request->search);
    g_free(request);
}

static gboolean next_page(FwpTableView *view, Page *next)
{
    if (!view->table)
        return FALSE;
    next->rows_before = current_page(view)->rows_before + fwp_table_n_rows(view->table);
    return fwp_table_next_slice(view->table, &next->start);
}

static char *describe_page(FwpTableView *view, const FwpListing *listing, gboolean has_more)
{
    guint n_rows = fwp_table_n_rows(listing->table), n_shown = listing->order->len;
    g_autofree char *first = fwp_count_words((gint64)current_page(view)->rows_before + 1);
    g_autofree char *last = fwp_count_words((gint64)current_page(view)->rows_before + n_rows);
    g_autofree char *shown = fwp_count_words(n_shown);

    if (n_shown < n_rows)
        return g_strdup_printf(_("%s found in rows %s–%s"), shown, first, last);
    return has_more ? g_strdup_printf(_("Rows %s–%s, more follow"), first, last)
                    : g_strdup_printf(_("Rows %s–%s, the last"), first, last);
}

static char *describe_rows(const FwpListing *listing)
{
    guint n_rows = fwp_table_n_rows(listing->table), n_shown = listing->order->len;
    g_autofree char *all = fwp_count_words(n_rows);
    g_autofree char *shown = fwp_count_words(n_shown);

    if (n_shown < n_rows)
        return g_strdup_printf(ngettext("%s of %s row", "%s of %s rows", n_rows), shown, all);
    return g_strdup_printf(ngettext("%s row", "%s rows", n_rows), all);
}

static void show_summary(FwpTableView *view, const FwpListing *listing)
{
    FwpTablePosition next;
    gboolean has_more = listing && fwp_table_next_slice(listing->table, &next);
    gboolean is_paged = has_more || view->pages->len > 1;
    g_autofree char *summary = NULL;

    if (listing)
        summary = is_paged ? describe_page(view, listing, has_more) : describe_rows(listing);
    gtk_label_set_text(view->summary, summary ? summary : "");
    gtk_widget_set_visible(view->pager, is_paged);
    gtk_widget_action_set_enabled(GTK_WIDGET(view), "table.previous-page", view->pages->len > 1);
    gtk_widget_action_set_enabled(GTK_WIDGET(view), "table.next-page", has_more);
}

static void show_message(FwpTableView *view, const char *title, const char *text)
{
    g_autofree char *sentence = fwp_sentence_words(text);
    g_autofree char *markup = g_markup_escape_text(sentence, -1);

    adw_status_page_set_title(view->message, title);
    adw_status_page_set_description(view->message, markup);
    gtk_stack_set_visible_child(view->stack, GTK_WIDGET(view->message));
}

static void explain_emptiness(FwpTableView *view, const Request *request)
{
    const FwpFilter *filter = &request->question.filter;

    if (request->error)
        show_message(view, _("Cannot Show This Table"), request->error->message);
    else if (request->table && fwp_table_n_rows(request->table))
        show_message(view, _("No Matches"), _("Try a different search."));
    else if (view->source->hint)
        show_message(view, _("Nothing to Show"), _(view->source->hint));
    else if (filter->thread || filter->when || filter->during || !fwp_range_is_all(filter->range))
        show_message(view, _("Nothing in This Selection"),
                     _("Clear the filter in the status bar to see the whole recording."));
    else
        show_message(view, _("Nothing Recorded for This Table"), _(view->type->summary));
}

static void show(gpointer widget, gpointer data)
{
    FwpTableView *view = widget;
    Request *request = data;

    if (!view->table && request->table && request->n_changes == view->n_changes)
        view->table = fwp_table_ref(request->table);
    fwp_table_grid_set_listing(view->grid, request->listing);
    fwp_table_grid_select_function(view->grid, fwp_view_state_function(view->state), FALSE);
    if (view->must_rewind)
        fwp_table_grid_scroll_to(view->grid, 0);
    view->must_rewind = FALSE;
    show_summary(view, request->listing);
    if (request->listing && request->listing->order->len)
        gtk_stack_set_visible_child(view->stack, GTK_WIDGET(view->grid));
    else
        explain_emptiness(view, request);
}

static const FwpJobType job_type = {prepare, work, show, free_request};

static void outdate_table(FwpTableView *view)
{
    g_clear_pointer(&view->table, fwp_table_unref);
    view->n_changes++;
}

static void rearrange(FwpTableView *view)
{
    view->must_rewind = TRUE;
    fwp_job_restart(view->job);
}

static void on_state_changed(FwpTableView *view, FwpViewChange change)
{
    if (change & FWP_VIEW_RECORDING) {
        g_hash_table_remove_all(view->folded);
        fwp_table_grid_set_listing(view->grid, NULL);
    }
    if (change & FWP_VIEW_FUNCTION)
        fwp_table_grid_select_function(view->grid, fwp_view_state_function(view->state), TRUE);
    if (change & (FWP_VIEW_FILTER | FWP_VIEW_SNAPSHOT | view->source->needs))
        outdate_table(view);
    if (change & (FWP_VIEW_FILTER | view->source->needs)) {
        g_array_set_size(view->pages, 1);
        fwp_job_restart(view->job);
    } else if (change & FWP_VIEW_SNAPSHOT) {
        fwp_job_refresh(view->job);
    }
}

static void turn_page(GtkWidget *widget, const char *action, GVariant *parameter)
{
    FwpTableView *view = FWP_TABLE_VIEW(widget);
    Page next;

    if (g_str_equal(action, "table.previous-page"))
        g_array_set_size(view->pages, MAX(view->pages->len - 1, 1));
    else if (next_page(view, &next))
        g_array_append_val(view->pages, next);
    outdate_table(view);
    rearrange(view);
}

static void fold(GtkWidget *widget, const char *action, GVariant *parameter)
{
    FwpTableView *view = FWP_TABLE_VIEW(widget);
    guint64 key = g_variant_get_uint64(parameter);

    if (!g_hash_table_remove(view->folded, &key))
        add_key(&key, NULL, view->folded);
    fwp_job_restart(view->job);
}

static void on_picked(FwpTableView *view, guint row)
{
    const FwpTable *table = fwp_table_view_listing(view)->table;
    FwpFunctionId function = fwp_table_row_function(table, row);
    double line = view->source->has_lines ? fwp_table_number(table, row, "line") : 0;

    if (function)
        fwp_view_state_set_line(view->state, function, line > 0 ? (guint)line : 0);
    g_signal_emit(view, picked_signal, 0, row);
}

static void on_activated(FwpTableView *view, guint row)
{
    const FwpListing *listing = fwp_table_view_listing(view);
    guint64 key = fwp_table_row_key(listing->table, row);

    if (fwp_listing_has_children(listing, row)) {
        gtk_widget_activate_action(GTK_WIDGET(view), "table.fold", "t", key);
    } else if (g_str_equal(view->type->id, "threads")) {
        const char *name =
            fwp_snapshot_thread_name(fwp_view_state_snapshot(view->state), (FwpKey)key);
        gboolean is_chosen = g_strcmp0(name, fwp_view_state_filter(view->state)->thread) == 0;

        fwp_view_state_set_thread(view->state, is_chosen ? NULL : name);
    }
}

static void on_stop_search(GtkEditable *search)
{
    gtk_editable_set_text(search, "");
}

static void dispose(GObject *object)
{
    gtk_widget_dispose_template(GTK_WIDGET(object), FWP_TYPE_TABLE_VIEW);
    G_OBJECT_CLASS(fwp_table_view_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    FwpTableView *view = FWP_TABLE_VIEW(object);

    g_object_unref(view->state);
    g_clear_pointer(&view->table, fwp_table_unref);
    g_array_unref(view->pages);
    g_hash_table_unref(view->folded);
    G_OBJECT_CLASS(fwp_table_view_parent_class)->finalize(object);
}

static void fwp_table_view_class_init(FwpTableViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    picked_signal = g_signal_new("picked", FWP_TYPE_TABLE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
    gtk_widget_class_set_template_from_resource(widget, "/org/fwprof/Fwprof/ui/table-view.ui");
    gtk_widget_class_bind_template_child(widget, FwpTableView, search);
    gtk_widget_class_bind_template_child(widget, FwpTableView, summary);
    gtk_widget_class_bind_template_child(widget, FwpTableView, pager);
    gtk_widget_class_bind_template_child(widget, FwpTableView, stack);
    gtk_widget_class_bind_template_child(widget, FwpTableView, message);
    gtk_widget_class_bind_template_callback(widget, rearrange);
    gtk_widget_class_bind_template_callback(widget, on_stop_search);
    gtk_widget_class_install_action(widget, "table.previous-page", NULL, turn_page);
    gtk_widget_class_install_action(widget, "table.next-page", NULL, turn_page);
    gtk_widget_class_install_action(widget, "table.fold", "t", fold);
}

static void fwp_table_view_init(FwpTableView *view)
{
    view->pages = g_array_new(FALSE, TRUE, sizeof(Page));
    g_array_set_size(view->pages, 1);
    view->folded = key_set_new();
    view->job = fwp_job_new(&job_type, GTK_WIDGET(view));
    gtk_widget_init_template(GTK_WIDGET(view));
}

GtkWidget *fwp_table_view_new(FwpViewState *state, const FwpTableType *type,
                              const FwpTableSource *source)
{
    static const FwpTableSource plain = {0};
    FwpTableView *view = g_object_new(FWP_TYPE_TABLE_VIEW, "name", type->id, NULL);

    view->state = g_object_ref(state);
    view->type = type;
    view->source = source ? source : &plain;
    view->grid = FWP_TABLE_GRID(fwp_table_grid_new(type, view->source->hidden_ids));
    gtk_widget_set_visible(gtk_widget_get_parent(view->pager), !view->source->is_bare);
    gtk_stack_add_child(view->stack, GTK_WIDGET(view->grid));
    gtk_stack_set_visible_child(view->stack, GTK_WIDGET(view->grid));
    g_signal_connect_swapped(view->grid, "sorted", G_CALLBACK(rearrange), view);
    g_signal_connect_swapped(view->grid, "picked", G_CALLBACK(on_picked), view);
    g_signal_connect_swapped(view->grid, "activated", G_CALLBACK(on_activated), view);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), view,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(view);
}

FwpListing *fwp_table_view_listing(FwpTableView *view)
{
    return fwp_table_grid_listing(view->grid);
}

void fwp_table_view_start_search(FwpTableView *view)
{
    gtk_widget_set_visible(gtk_widget_get_parent(view->pager), TRUE);
    gtk_widget_grab_focus(GTK_WIDGET(view->search));
}
