#include "draw/batch.h"

#define LOOK_AHEAD 100         /* pixels above and below those in sight */
#define NEW_VIEW_TIME 4000     /* µs for exact columns of load, before the rest are drafted */
#define IMPROVEMENT_TIME 20000 /* µs; the longest that a new view has to wait */

typedef struct {
    FwpPicture *picture;
    FwpLane lane;
    FwpViewport view;
    int height;
    FwpDrawing *result;
} Order;

struct FwpBatch {
    FwpScene *scene;
    FwpLaneContext context;
    guint stamp;
    GArray *orders;
    gboolean is_improvement; /* of drafts, with nothing out of date */
};

static void clear_order(gpointer data)
{
    g_clear_pointer(&((Order *)data)->result, fwp_drawing_free);
}

static gboolean is_out_of_date(const FwpBatch *batch, const Order *order)
{
    const FwpDrawing *drawing = order->picture->drawing;

    return !drawing || order->picture->stamp != batch->stamp || drawing->height != order->height ||
           drawing->view.width != order->view.width ||
           !fwp_range_equal(drawing->view.range, order->view.range);
}

static void add_order(FwpBatch *batch, Order order)
{
    if (batch->is_improvement ? order.picture->drawing->is_draft : is_out_of_date(batch, &order))
        g_array_append_val(batch->orders, order);
}

static void add_orders(FwpBatch *batch, FwpScene *scene)
{
    const GPtrArray *shown = scene->outline->shown;

    for (guint i = 0; i < shown->len; i++) {
        FwpStrip *strip = shown->pdata[i];
        FwpArea area = fwp_scene_plot_area(scene, strip);

        if (area.y + area.height < -LOOK_AHEAD || area.y > scene->height + LOOK_AHEAD)
            g_clear_pointer(&strip->picture.drawing, fwp_drawing_free);
        else if (strip->lane.type)
            add_order(batch, (Order){&strip->picture, strip->lane, scene->view, strip->height});
    }
    if (scene->outline->leading)
        add_order(batch, (Order){&scene->overview, scene->outline->leading->lane,
                                 fwp_scene_overview(scene),
                                 FWP_OVERVIEW_HEIGHT - 2 * FWP_OVERVIEW_MARGIN});
}

FwpBatch *fwp_batch_new(FwpScene *scene)
{
    g_autoptr(FwpBatch) batch = g_new0(FwpBatch, 1);

    batch->scene = fwp_scene_ref(scene);
    batch->context = scene->context;
    fwp_snapshot_ref(batch->context.snapshot);
    batch->stamp = scene->stamp;
    batch->orders = g_array_new(FALSE, FALSE, sizeof(Order));
    g_array_set_clear_func(batch->orders, clear_order);

    add_orders(batch, scene);
    if (batch->orders->len == 0) {
        batch->is_improvement = TRUE;
        add_orders(batch, scene);
    }
    return batch->orders->len ? g_steal_pointer(&batch) : NULL;
}

void fwp_batch_draw(FwpBatch *batch)
{
    batch->context.is_new_view = !batch->is_improvement;
    batch->context.deadline =
        g_get_monotonic_time() + (batch->is_improvement ? IMPROVEMENT_TIME : NEW_VIEW_TIME);
    for (guint i = 0; i < batch->orders->len; i++) {
        Order *order = &g_array_index(batch->orders, Order, i);

        order->result = fwp_lane_draw(&order->lane, &batch->context, &order->view, order->height);
    }
}

void fwp_batch_deliver(FwpBatch *batch)
{
    for (guint i = 0; i < batch->orders->len; i++) {
        Order *order = &g_array_index(batch->orders, Order, i);

        g_clear_pointer(&order->picture->drawing, fwp_drawing_free);
        *order->picture = (FwpPicture){g_steal_pointer(&order->result), batch->stamp};
    }
}

void fwp_batch_free(FwpBatch *batch)
{
    g_array_unref(batch->orders);
    fwp_snapshot_unref(batch->context.snapshot);
    fwp_scene_unref(batch->scene);
    g_free(batch);
}
