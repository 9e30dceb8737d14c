/* A button that offers a searchable tree, and puts what is picked into an entry. */
#pragma once

#include <gtk/gtk.h>

#define FWP_TYPE_CHOICE (fwp_choice_get_type())
G_DECLARE_FINAL_TYPE(FwpChoice, fwp_choice, FWP, CHOICE, GObject)

/* Adds the children of @choice. A search may leave out those that are like their siblings. */
typedef void (*FwpChoiceExpander)(FwpChoice *choice, gboolean is_search, GListStore *children);

struct _FwpChoice {
    GObject parent;
    char *text, *detail;
    gboolean can_pick;
    FwpChoiceExpander expand; /* NULL for a leaf */
    gconstpointer data;       /* for that; it must live as long as the top of the tree */
};

/* Adds a leaf that can be picked, and gives it. @detail may be NULL. */
FwpChoice *fwp_choice_add(GListStore *choices, const char *text, const char *detail);

typedef struct {
    /* Gives what list() needs, each time that the tree opens. */
    gpointer (*prepare)(GtkWidget *entry);
    /* On a worker thread: adds the top of the tree, or gives the reason why it cannot. */
    void (*list)(gpointer data, GListStore *choices, GError **error);
    GDestroyNotify free_data; /* or NULL */
} FwpChoiceSource;

GtkWidget *fwp_picker_new(const FwpChoiceSource *source, GtkWidget *entry);
