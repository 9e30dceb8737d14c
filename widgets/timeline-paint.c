#include "draw/lettering.h"
#include "timeline-private.h"

static FwpColor look_up(GtkWidget *widget, const char *name, FwpColor otherwise)
{
    GdkRGBA color;

    if (!gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), name, &color))
        return otherwise;
    return (FwpColor){color.red, color.green, color.blue, color.alpha};
}

FwpTheme fwp_timeline_read_theme(GtkWidget *widget)
{
    const FwpTheme *plain = &fwp_printed_theme;
    FwpTheme theme = {
        .ink = look_up(widget, "view_fg_color", plain->ink),
        .paper = look_up(widget, "view_bg_color", plain->paper),
        .accent = look_up(widget, "accent_color", plain->accent),
    };

    theme.ink = fwp_color_over(theme.ink, theme.paper);
    return theme;
}

static GdkRGBA to_rgba(FwpColor color)
{
    return (GdkRGBA){color.red, color.green, color.blue, color.alpha};
}

void fwp_timeline_paint(GtkWidget *widget, GtkSnapshot *snapshot, const FwpDrawing *drawing)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, NULL);

    for (guint i = 0; i < drawing->boxes->len; i++) {
        const FwpBox *box = &g_array_index(drawing->boxes, FwpBox, i);
        FwpArea area = box->area;
        GdkRGBA color = to_rgba(box->color);

        gtk_snapshot_append_color(snapshot, &color,
                                  &GRAPHENE_RECT_INIT(area.x, area.y, area.width, area.height));
    }
    for (guint i = 0; i < drawing->labels->len; i++) {
        const FwpLabel *label = &g_array_index(drawing->labels, FwpLabel, i);
        int y = fwp_label_lay_out(label, layout);
        GdkRGBA color = to_rgba(label->color);

        gtk_snapshot_save(snapshot);
        gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(label->area.x, y));
        gtk_snapshot_append_layout(snapshot, layout, &color);
        gtk_snapshot_restore(snapshot);
    }
}
