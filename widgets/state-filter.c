#include "state-filter.h"

#include "base/text.h"
#include "tables/filter.h"
#include "tables/pass-list.h"

#include <glib/gi18n.h>

#define MOST_STATES 32 /* of one variable; any other can be typed */

struct _FwpStateFilter {
    GtkBox parent;
    GtkMenuButton *menu;
    GtkEditable *entry;
    GtkBox *suggestions;
    GtkWidget *when_chip, *during_chip;
    GtkLabel *when, *during;

    FwpViewState *state;
    guint n_tracks; /* that the suggestions were made from */
};

G_DEFINE_FINAL_TYPE(FwpStateFilter, fwp_state_filter, GTK_TYPE_BOX)

static void set_when(FwpStateFilter *self, const char *condition)
{
    fwp_view_state_set_condition(self->state, condition,
                                 fwp_view_state_filter(self->state)->during);
}

static void set_during(FwpStateFilter *self, const char *region)
{
    fwp_view_state_set_condition(self->state, fwp_view_state_filter(self->state)->when, region);
}

static void clear_when(FwpStateFilter *self)
{
    set_when(self, NULL);
}

static void clear_during(FwpStateFilter *self)
{
    set_during(self, NULL);
}

static void take_entry(FwpStateFilter *self)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->entry)));

    gtk_menu_button_popdown(self->menu);
    set_when(self, *text ? text : NULL);
}

/* Both give a text that the caller frees. */
static char *describe_when(const char *condition)
{
    g_autofree char *printable = fwp_text_printable(condition ? condition : "");

    return g_strdup_printf(_("While %s"), printable);
}

static char *describe_during(const char *region)
{
    g_autofree char *printable = fwp_text_printable(region ? region : "");

    return g_strdup_printf(_("During %s"), printable);
}

static void suggest(FwpStateFilter *self, const char *action, const char *target,
                    char *(*describe)(const char *))
{
    g_autofree char *text = describe(target);
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0F, NULL);
    GtkWidget *button = g_object_new(
        GTK_TYPE_BUTTON, "child", label, "has-frame", FALSE, "action-target",
        g_variant_new_take_string(g_utf8_make_valid(target, -1)), "action-name", action, NULL);

    g_signal_connect_swapped(button, "clicked", G_CALLBACK(gtk_menu_button_popdown), self->menu);
    gtk_box_append(self->suggestions, button);
}

static void suggest_states(FwpStateFilter *self, const FwpTrackInfo *variable)
{
    gsize n_states = variable->labels ? g_variant_n_children(variable->labels) : 0;

    for (gsize i = 0; i < MIN(n_states, MOST_STATES); i++) {
        const char *label = NULL;

        g_variant_get_child(variable->labels, i, "{x&s}", NULL, &label);

        g_autofree char *condition = g_strdup_printf("%s=%s", variable->name, label);

        suggest(self, "win.only-when", condition, describe_when);
    }
}

static void fill_entry(FwpStateFilter *self)
{
    const char *when = fwp_view_state_filter(self->state)->when;

    gtk_editable_set_text(self->entry, when ? when : "");
}

/* Not as the menu opens: removing the button that has the focus could close it again. */
static void fill_menu(FwpStateFilter *self, const FwpSnapshot *snapshot)
{
    g_autoptr(GPtrArray) regions = fwp_snapshot_regions(snapshot);
    g_autoptr(GPtrArray) variables =
        fwp_filter_tracks(&FWP_FILTER_ALL, snapshot, FWP_TRACK_VARIABLE);

    for (GtkWidget *old; (old = gtk_widget_get_first_child(GTK_WIDGET(self->suggestions)));)
        gtk_box_remove(self->suggestions, old);
    for (guint i = 0; i < regions->len; i++)
        suggest(self, "win.only-during", regions->pdata[i], describe_during);
    for (guint i = 0; i < variables->len; i++)
        suggest_states(self, fwp_track_info(variables->pdata[i]));
    gtk_widget_set_visible(GTK_WIDGET(self->entry), variables->len > 0);
    gtk_widget_set_visible(GTK_WIDGET(self), variables->len + regions->len > 0);
    self->n_tracks = fwp_snapshot_n_tracks(snapshot);
}

static void on_state_changed(FwpStateFilter *self, FwpViewChange change)
{
    const FwpSnapshot *snapshot = fwp_view_state_snapshot(self->state);
    const FwpFilter *filter = fwp_view_state_filter(self->state);
    g_autofree char *when = describe_when(filter->when);
    g_autofree char *during = describe_during(filter->during);

    gtk_label_set_text(self->when, when);
    gtk_label_set_text(self->during, during);
    gtk_widget_set_visible(self->when_chip, filter->when != NULL);
    gtk_widget_set_visible(self->during_chip, filter->during != NULL);
    if (snapshot &&
        (change & FWP_VIEW_RECORDING || fwp_snapshot_n_tracks(snapshot) != self->n_tracks))
        fill_menu(self, snapshot);
}

static void dispose(GObject *object)
{
    gtk_widget_dispose_template(GTK_WIDGET(object), FWP_TYPE_STATE_FILTER);
    g_clear_object(&FWP_STATE_FILTER(object)->state);
    G_OBJECT_CLASS(fwp_state_filter_parent_class)->dispose(object);
}

static void fwp_state_filter_class_init(FwpStateFilterClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget, "/org/fwprof/Fwprof/ui/state-filter.ui");
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, menu);
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, entry);
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, suggestions);
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, when_chip);
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, during_chip);
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, when);
    gtk_widget_class_bind_template_child(widget, FwpStateFilter, during);
    gtk_widget_class_bind_template_callback(widget, clear_when);
    gtk_widget_class_bind_template_callback(widget, clear_during);
    gtk_widget_class_bind_template_callback(widget, take_entry);
    gtk_widget_class_bind_template_callback(widget, fill_entry);
}

static void fwp_state_filter_init(FwpStateFilter *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *fwp_state_filter_new(FwpViewState *state)
{
    FwpStateFilter *self = g_object_new(FWP_TYPE_STATE_FILTER, NULL);

    self->state = g_object_ref(state);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), self,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
