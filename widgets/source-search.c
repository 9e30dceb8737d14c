#include "source-search.h"

#include <glib/gi18n.h>

typedef struct {
    GtkTextView *view;
    GtkWidget *entry;
    GtkSourceSearchContext *context;
} Search;

static void search_free(gpointer search)
{
    g_object_unref(((Search *)search)->context);
    g_free(search);
}

/* A @direction of 0 stays on the selected match, if it still is one. */
static void find(Search *search, int direction)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(search->view);
    const char *text = gtk_editable_get_text(GTK_EDITABLE(search->entry));
    GtkTextIter start, end;

    gtk_source_search_settings_set_search_text(
        gtk_source_search_context_get_settings(search->context), text);
    gtk_text_buffer_get_selection_bounds(buffer, &start, &end);

    GtkTextIter from = direction > 0 ? end : start;
    gboolean is_found =
        (direction < 0 ? gtk_source_search_context_backward : gtk_source_search_context_forward)(
            search->context, &from, &start, &end, NULL);

    (is_found || !*text ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(search->entry,
                                                                                  "error");
    if (is_found) {
        gtk_text_buffer_select_range(buffer, &start, &end);
        gtk_text_view_scroll_to_mark(search->view, gtk_text_buffer_get_insert(buffer), 0.2, FALSE,
                                     0, 0);
    }
}

static void find_here(Search *search)
{
    find(search, 0);
}

static void find_next(Search *search)
{
    find(search, 1);
}

static void find_previous(Search *search)
{
    find(search, -1);
}

GtkSearchBar *fwp_source_search_new(GtkSourceView *view)
{
    g_autoptr(GtkSourceSearchSettings) settings =
        g_object_new(GTK_SOURCE_TYPE_SEARCH_SETTINGS, "wrap-around", TRUE, NULL);
    GtkWidget *entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "name", "source-search",
                                    "placeholder-text", _("Find in This File"), NULL);
    GtkSearchBar *bar =
        g_object_new(GTK_TYPE_SEARCH_BAR, "child", entry, "show-close-button", TRUE, NULL);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(view));
    Search *search = g_new(Search, 1);

    *search = (Search){GTK_TEXT_VIEW(view), entry,
                       gtk_source_search_context_new(GTK_SOURCE_BUFFER(buffer), settings)};
    g_object_set_data_full(G_OBJECT(bar), "fwp-search", search, search_free);
    gtk_search_bar_connect_entry(bar, GTK_EDITABLE(entry));
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(find_here), search);
    g_signal_connect_swapped(entry, "activate", G_CALLBACK(find_next), search);
    g_signal_connect_swapped(entry, "next-match", G_CALLBACK(find_next), search);
    g_signal_connect_swapped(entry, "previous-match", G_CALLBACK(find_previous), search);
    g_signal_connect_swapped(entry, "stop-search", G_CALLBACK(gtk_widget_grab_focus), view);
    return bar;
}
