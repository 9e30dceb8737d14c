#include "positions.h"

struct _FwpPositions {
    GObject parent;
    guint length;
};

static GType get_item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model)
{
    return FWP_POSITIONS(model)->length;
}

static gpointer get_item(GListModel *model, guint position)
{
    return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_model_init(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(FwpPositions, fwp_positions, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void fwp_positions_class_init(FwpPositionsClass *class)
{
}

static void fwp_positions_init(FwpPositions *positions)
{
}

FwpPositions *fwp_positions_new(void)
{
    return g_object_new(FWP_TYPE_POSITIONS, NULL);
}

void fwp_positions_set_length(FwpPositions *positions, guint length)
{
    guint kept = MIN(length, positions->length), removed = positions->length - kept;

    positions->length = length;
    if (removed || length > kept)
        g_list_model_items_changed(G_LIST_MODEL(positions), kept, removed, length - kept);
}
