#include "picker.h"

#include "base/text.h"
#include "job.h"

#include <glib/gi18n.h>

#define MOST_MATCHES 1000

G_DEFINE_FINAL_TYPE(FwpChoice, fwp_choice, G_TYPE_OBJECT)

static void finalize_choice(GObject *object)
{
    g_free(FWP_CHOICE(object)->text);
    g_free(FWP_CHOICE(object)->detail);
    G_OBJECT_CLASS(fwp_choice_parent_class)->finalize(object);
}

static void fwp_choice_class_init(FwpChoiceClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize_choice;
}

static void fwp_choice_init(FwpChoice *choice)
{
}

FwpChoice *fwp_choice_add(GListStore *choices, const char *text, const char *detail)
{
    FwpChoice *choice = g_object_new(FWP_TYPE_CHOICE, NULL);

    choice->text = fwp_text_printable(text);
    choice->detail = fwp_text_printable(detail ? detail : "");
    choice->can_pick = TRUE;
    g_list_store_append(choices, choice);
    g_object_unref(choice);
    return choice;
}

#define FWP_TYPE_PICKER_POPOVER (fwp_picker_popover_get_type())
G_DECLARE_FINAL_TYPE(FwpPickerPopover, fwp_picker_popover, FWP, PICKER_POPOVER, GtkPopover)

struct _FwpPickerPopover {
    GtkPopover parent;
    const FwpChoiceSource *source;
    GtkWidget *entry, *search;
    GtkLabel *note;
    GListStore *all, *shown;
    GtkTreeListModel *tree;
    FwpJob *job;
};

G_DEFINE_FINAL_TYPE(FwpPickerPopover, fwp_picker_popover, GTK_TYPE_POPOVER)

typedef struct {
    const FwpChoiceSource *source;
    gpointer data;
    GListStore *choices;
    GError *error;
} Request;

static GListStore *list_children(FwpChoice *choice, gboolean is_search)
{
    GListStore *children = g_list_store_new(FWP_TYPE_CHOICE);

    choice->expand(choice, is_search, children);
    return children;
}

static GListModel *open_choice(gpointer choice, gpointer data)
{
    return FWP_CHOICE(choice)->expand ? G_LIST_MODEL(list_children(choice, FALSE)) : NULL;
}

/* A match is listed with its children under it. */
static void find_matches(GListStore *choices, const char *words, GPtrArray *matches)
{
    for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(choices)); i++) {
        g_autoptr(FwpChoice) choice = g_list_model_get_item(G_LIST_MODEL(choices), i);
        g_autofree char *text = g_utf8_casefold(choice->text, -1);

        if (*words && matches->len == MOST_MATCHES)
            return;
        if (strstr(text, words)) {
            g_ptr_array_add(matches, g_object_ref(choice));
        } else if (choice->expand) {
            g_autoptr(GListStore) children = list_children(choice, TRUE);

            find_matches(children, words, matches);
        }
    }
}

static void show_note(FwpPickerPopover *picker, const char *note)
{
    g_autofree char *text = fwp_text_printable(note);

    gtk_label_set_text(picker->note, text);
    gtk_widget_set_visible(GTK_WIDGET(picker->note), *text != '\0');
}

static void search(FwpPickerPopover *picker)
{
    g_autofree char *words =
        g_utf8_casefold(gtk_editable_get_text(GTK_EDITABLE(picker->search)), -1);
    g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func(g_object_unref);

    if (!picker->all)
        return;
    find_matches(picker->all, g_strstrip(words), matches);
    g_list_store_splice(picker->shown, 0, g_list_model_get_n_items(G_LIST_MODEL(picker->shown)),
                        matches->pdata, matches->len);
    if (*words && matches->len == MOST_MATCHES)
        show_note(picker, _("Type more to see the rest"));
    else
        show_note(picker, matches->len ? "" : _("Nothing found"));
}

static gpointer prepare(gpointer widget)
{
    FwpPickerPopover *picker = widget;
    Request request = {picker->source, picker->source->prepare(picker->entry),
                       g_list_store_new(FWP_TYPE_CHOICE)};

    return g_memdup2(&request, sizeof request);
}

static void work(gpointer data)
{
    Request *request = data;

    request->source->list(request->data, request->choices, &request->error);
}

static void show(gpointer widget, gpointer data)
{
    FwpPickerPopover *picker = widget;
    Request *request = data;

    g_list_store_remove_all(picker->shown);
    g_clear_object(&picker->all);
    if (request->error)
        show_note(picker, request->error->message);
    else
        picker->all = g_object_ref(request->choices);
    search(picker);
}

static void free_request(gpointer data)
{
    Request *request = data;

    if (request->source->free_data)
        request->source->free_data(request->data);
    g_object_unref(request->choices);
    g_clear_error(&request->error);
    g_free(request);
}

static const FwpJobType job_type = {prepare, work, show, free_request};

static void activate_row(FwpPickerPopover *picker, guint position)
{
    g_autoptr(GtkTreeListRow) row = gtk_tree_list_model_get_row(picker->tree, position);
    g_autoptr(FwpChoice) choice = row ? gtk_tree_list_row_get_item(row) : NULL;

    if (choice && choice->can_pick) {
        gtk_popover_popdown(GTK_POPOVER(picker));
        gtk_editable_set_text(GTK_EDITABLE(picker->entry), choice->text);
        gtk_editable_set_position(GTK_EDITABLE(picker->entry), -1);
    } else if (choice) {
        gtk_tree_list_row_set_expanded(row, !gtk_tree_list_row_get_expanded(row));
    }
}

static void activate_first_match(FwpPickerPopover *picker)
{
    activate_row(picker, 0);
}

static void set_up_row(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkBox *box = g_object_new(GTK_TYPE_BOX, "spacing", 12, NULL);
    GtkWidget *detail = g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 1.0F, "ellipsize",
                                     PANGO_ELLIPSIZE_END, "max-width-chars", 1, NULL);

    gtk_widget_add_css_class(detail, "dim-label");
    gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_START, NULL));
    gtk_box_append(box, detail);
    gtk_list_item_set_child(item, g_object_new(GTK_TYPE_TREE_EXPANDER, "child", box, NULL));
}

static void bind_row(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkTreeExpander *expander = GTK_TREE_EXPANDER(gtk_list_item_get_child(item));
    GtkWidget *box = gtk_tree_expander_get_child(expander);
    g_autoptr(FwpChoice) choice = gtk_tree_list_row_get_item(gtk_list_item_get_item(item));

    gtk_tree_expander_set_list_row(expander, gtk_list_item_get_item(item));
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(box)), choice->text);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_last_child(box)), choice->detail);
}

static GtkWidget *list_new(FwpPickerPopover *picker)
{
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();

    picker->shown = g_list_store_new(FWP_TYPE_CHOICE);
    picker->tree =
        gtk_tree_list_model_new(G_LIST_MODEL(picker->shown), FALSE, FALSE, open_choice, NULL, NULL);
    g_signal_connect(factory, "setup", G_CALLBACK(set_up_row), NULL);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_row), NULL);

    GtkWidget *list = gtk_list_view_new(
        GTK_SELECTION_MODEL(gtk_single_selection_new(G_LIST_MODEL(picker->tree))), factory);

    gtk_list_view_set_single_click_activate(GTK_LIST_VIEW(list), TRUE);
    g_signal_connect_swapped(list, "activate", G_CALLBACK(activate_row), picker);
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "name", "choices",
                        "hscrollbar-policy", GTK_POLICY_NEVER, "width-request", 420,
                        "height-request", 280, "vexpand", TRUE, NULL);
}

static void on_show(FwpPickerPopover *picker)
{
    fwp_job_restart(picker->job);
    gtk_widget_grab_focus(picker->search);
}

static void finalize(GObject *object)
{
    g_clear_object(&FWP_PICKER_POPOVER(object)->all);
    G_OBJECT_CLASS(fwp_picker_popover_parent_class)->finalize(object);
}

static void fwp_picker_popover_class_init(FwpPickerPopoverClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void fwp_picker_popover_init(FwpPickerPopover *picker)
{
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 6));

    picker->job = fwp_job_new(&job_type, GTK_WIDGET(picker));
    picker->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "name", "choice-search",
                                  "placeholder-text", _("Search"), NULL);
    picker->note = g_object_new(GTK_TYPE_LABEL, "visible", FALSE, "wrap", TRUE, "wrap-mode",
                                PANGO_WRAP_WORD_CHAR, "max-width-chars", 40, NULL);
    gtk_box_append(box, picker->search);
    gtk_box_append(box, GTK_WIDGET(picker->note));
    gtk_box_append(box, list_new(picker));
    gtk_popover_set_child(GTK_POPOVER(picker), GTK_WIDGET(box));
    g_object_connect(picker->search, "swapped-signal::changed", search, picker,
                     "swapped-signal::activate", activate_first_match, picker,
                     "swapped-signal::stop-search", gtk_popover_popdown, picker, NULL);
    g_signal_connect(picker, "show", G_CALLBACK(on_show), NULL);
}

GtkWidget *fwp_picker_new(const FwpChoiceSource *source, GtkWidget *entry)
{
    FwpPickerPopover *picker = g_object_new(FWP_TYPE_PICKER_POPOVER, NULL);
    g_autofree char *name = g_strconcat(gtk_widget_get_name(entry), "-picker", NULL);

    picker->source = source;
    picker->entry = entry;
    return g_object_new(GTK_TYPE_MENU_BUTTON, "popover", picker, "name", name, "tooltip-text",
                        _("Choose"), NULL);
}
