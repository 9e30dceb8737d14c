#include "welcome.h"

#include "memory.h"

struct _FwpWelcome {
    AdwBin parent;
    GtkListBox *recent;
};

G_DEFINE_FINAL_TYPE(FwpWelcome, fwp_welcome, ADW_TYPE_BIN)

static GtkWidget *recent_row_new(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *title = g_markup_escape_text(name, -1);
    g_autofree char *subtitle = g_markup_escape_text(folder, -1);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                  "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);

    adw_action_row_add_suffix(ADW_ACTION_ROW(row),
                              gtk_image_new_from_icon_name("go-next-symbolic"));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "s", path);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open");
    return row;
}

static void map(GtkWidget *widget)
{
    FwpWelcome *welcome = FWP_WELCOME(widget);
    g_auto(GStrv) paths = fwp_memory_recent();

    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(welcome->recent, 0));)
        gtk_list_box_remove(welcome->recent, GTK_WIDGET(row));
    for (guint i = 0; paths[i]; i++)
        gtk_list_box_append(welcome->recent, recent_row_new(paths[i]));
    gtk_widget_set_visible(GTK_WIDGET(welcome->recent), paths[0] != NULL);
    GTK_WIDGET_CLASS(fwp_welcome_parent_class)->map(widget);
}

static void fwp_welcome_class_init(FwpWelcomeClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    widget->map = map;
    gtk_widget_class_set_template_from_resource(widget, "/org/fwprof/Fwprof/ui/welcome.ui");
    gtk_widget_class_bind_template_child(widget, FwpWelcome, recent);
}

static void fwp_welcome_init(FwpWelcome *welcome)
{
    gtk_widget_init_template(GTK_WIDGET(welcome));
}
