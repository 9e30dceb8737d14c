#include "measure-chooser.h"

#include "base/text.h"
#include "tables/filter.h"

#include <glib/gi18n.h>

/* The first item is time, and the events follow in the recording's order. */
static void on_chosen(GtkDropDown *chooser, GParamSpec *property, FwpViewState *state)
{
    g_autoptr(GPtrArray) events = fwp_snapshot_events(fwp_view_state_snapshot(state));
    guint index = gtk_drop_down_get_selected(chooser) - 1;

    fwp_view_state_set_event(state, index < events->len ? events->pdata[index] : NULL);
}

static void list_events(GtkStringList *list, const GPtrArray *events)
{
    gtk_string_list_splice(list, 1, g_list_model_get_n_items(G_LIST_MODEL(list)) - 1, NULL);
    for (guint i = 0; i < events->len; i++)
        gtk_string_list_take(list, fwp_text_printable(events->pdata[i]));
}

static void on_state_changed(GtkDropDown *chooser, FwpViewChange change, FwpViewState *state)
{
    const FwpSnapshot *snapshot = fwp_view_state_snapshot(state);
    g_autoptr(GPtrArray) events = snapshot ? fwp_snapshot_events(snapshot) : g_ptr_array_new();
    GListModel *list = gtk_drop_down_get_model(chooser);
    const char *chosen = fwp_view_state_filter(state)->event;
    guint index = 0;

    g_signal_handlers_block_by_func(chooser, on_chosen, state);
    if ((change & FWP_VIEW_RECORDING) || g_list_model_get_n_items(list) != events->len + 1)
        list_events(GTK_STRING_LIST(list), events);
    gtk_drop_down_set_selected(
        chooser, chosen && g_ptr_array_find_with_equal_func(events, chosen, g_str_equal, &index)
                     ? index + 1
                     : 0);
    g_signal_handlers_unblock_by_func(chooser, on_chosen, state);
    gtk_widget_set_visible(GTK_WIDGET(chooser), events->len > 0);
}

GtkWidget *fwp_measure_chooser_new(FwpViewState *state)
{
    GtkWidget *chooser = gtk_drop_down_new_from_strings((const char *const[]){_("Time"), NULL});

    g_object_set(chooser, "name", "measure", "visible", FALSE, "tooltip-text",
                 _("What the Tables and the Source Count"), NULL);
    g_signal_connect_object(chooser, "notify::selected", G_CALLBACK(on_chosen), state, 0);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), chooser,
                            G_CONNECT_SWAPPED);
    return chooser;
}
