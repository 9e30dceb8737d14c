#include "chart.h"

#include "timeline-private.h"

struct _FwpChart {
    GtkWidget parent;
    const FwpChartType *type;
    gpointer owner;
    FwpDrawing *drawing; /* NULL when out of date */
    guint current;       /* the spot that keys act on */
};

G_DEFINE_FINAL_TYPE(FwpChart, fwp_chart, GTK_TYPE_WIDGET)

void fwp_chart_redraw(FwpChart *chart)
{
    g_clear_pointer(&chart->drawing, fwp_drawing_free);
    gtk_widget_queue_draw(GTK_WIDGET(chart));
}

static const FwpDrawing *get_drawing(FwpChart *chart)
{
    GtkWidget *widget = GTK_WIDGET(chart);

    if (!chart->drawing) {
        FwpTheme theme = fwp_timeline_read_theme(widget);
        int width = MAX(gtk_widget_get_width(widget), 1);

        chart->drawing =
            fwp_drawing_new(&(FwpViewport){{0, width}, width}, gtk_widget_get_height(widget));
        chart->type->draw(chart->owner, &theme, chart->drawing);
    }
    return chart->drawing;
}

static const FwpSpot *spot_at(FwpChart *chart, double x, double y)
{
    const FwpDrawing *drawing = get_drawing(chart);

    return fwp_drawing_find_spot(drawing, &drawing->view, x, y);
}

static const FwpSpot *current_spot(FwpChart *chart)
{
    const GArray *spots = get_drawing(chart)->spots;

    return spots->len ? &g_array_index(spots, FwpSpot, MIN(chart->current, spots->len - 1)) : NULL;
}

static void take_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    FwpChart *chart = FWP_CHART(widget);
    const FwpSpot *spot = current_spot(chart);

    fwp_timeline_paint(widget, snapshot, get_drawing(chart));
    if (!spot || !gtk_widget_has_visible_focus(widget))
        return;

    FwpColor color = fwp_timeline_read_theme(widget).ink;
    GdkRGBA ink = {color.red, color.green, color.blue, color.alpha};
    FwpArea area = spot->area;

    gtk_snapshot_append_border(snapshot,
                               &GSK_ROUNDED_RECT_INIT(area.x, area.y, area.width, area.height),
                               (float[]){1, 1, 1, 1}, (GdkRGBA[]){ink, ink, ink, ink});
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keys,
                              GtkTooltip *tooltip)
{
    FwpChart *chart = FWP_CHART(widget);
    const FwpSpot *spot = by_keys ? current_spot(chart) : spot_at(chart, x, y);
    g_autofree char *text = spot ? chart->type->explain(chart->owner, spot) : NULL;

    gtk_tooltip_set_text(tooltip, text);
    return spot != NULL;
}

/* The owner gets a copy, since it may have the chart redrawn. */
static void use_spot(FwpChart *chart, const FwpSpot *spot, gboolean is_activated)
{
    FwpSpot copy = *spot;

    (is_activated ? chart->type->activate : chart->type->pick)(chart->owner, &copy);
}

static void on_pressed(FwpChart *chart, int n_presses, double x, double y)
{
    const FwpSpot *spot = spot_at(chart, x, y);

    gtk_widget_grab_focus(GTK_WIDGET(chart));
    if (!spot)
        return;
    chart->current = spot - (const FwpSpot *)chart->drawing->spots->data;
    use_spot(chart, spot, n_presses == 2);
}

static gboolean step(GtkWidget *widget, GVariant *direction, gpointer data)
{
    FwpChart *chart = FWP_CHART(widget);
    int last = (int)get_drawing(chart)->spots->len - 1;

    if (last < 0)
        return FALSE;
    chart->current = CLAMP((int)chart->current + g_variant_get_int32(direction), 0, last);

    g_autofree char *text = chart->type->explain(chart->owner, current_spot(chart));

    gtk_accessible_update_property(GTK_ACCESSIBLE(chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                   -1);
    gtk_widget_queue_draw(widget);
    return TRUE;
}

static gboolean use_current(GtkWidget *widget, GVariant *is_activated, gpointer data)
{
    const FwpSpot *spot = current_spot(FWP_CHART(widget));

    if (spot)
        use_spot(FWP_CHART(widget), spot, g_variant_get_boolean(is_activated));
    return spot != NULL;
}

static void allocate(GtkWidget *widget, int width, int height, int baseline)
{
    fwp_chart_redraw(FWP_CHART(widget));
}

static void css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(fwp_chart_parent_class)->css_changed(widget, change);
    fwp_chart_redraw(FWP_CHART(widget));
}

static void finalize(GObject *object)
{
    g_clear_pointer(&FWP_CHART(object)->drawing, fwp_drawing_free);
    G_OBJECT_CLASS(fwp_chart_parent_class)->finalize(object);
}

static void fwp_chart_class_init(FwpChartClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->finalize = finalize;
    widget->snapshot = take_snapshot;
    widget->query_tooltip = query_tooltip;
    widget->size_allocate = allocate;
    widget->css_changed = css_changed;
    gtk_widget_class_set_accessible_role(widget, GTK_ACCESSIBLE_ROLE_GROUP);
    gtk_widget_class_add_binding(widget, GDK_KEY_Left, 0, step, "i", -1);
    gtk_widget_class_add_binding(widget, GDK_KEY_Right, 0, step, "i", 1);
    gtk_widget_class_add_binding(widget, GDK_KEY_Home, 0, step, "i", -G_MAXINT / 2);
    gtk_widget_class_add_binding(widget, GDK_KEY_End, 0, step, "i", G_MAXINT / 2);
    gtk_widget_class_add_binding(widget, GDK_KEY_space, 0, use_current, "b", FALSE);
    gtk_widget_class_add_binding(widget, GDK_KEY_Return, 0, use_current, "b", TRUE);
}

static void fwp_chart_init(FwpChart *chart)
{
    GtkGesture *click = gtk_gesture_click_new();

    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), chart);
    gtk_widget_add_controller(GTK_WIDGET(chart), GTK_EVENT_CONTROLLER(click));
    gtk_widget_add_css_class(GTK_WIDGET(chart), "view");
}

FwpChart *fwp_chart_new(const FwpChartType *type, gpointer owner, const char *name,
                        const char *title)
{
    FwpChart *chart = g_object_new(FWP_TYPE_CHART, "name", name, "has-tooltip", TRUE, "focusable",
                                   TRUE, "vexpand", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);

    chart->type = type;
    chart->owner = owner;
    gtk_accessible_update_property(GTK_ACCESSIBLE(chart), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    return chart;
}
