#include "source-gutter.h"

#include "paint.h"

#define GAP 6
#define FEWEST_SELF_DIGITS 7
#define FEWEST_COUNT_DIGITS 5

struct _FwpSourceGutter {
    GtkSourceGutterRenderer parent;
    FwpAnnotation *annotation;
    int self_width, count_width, mark_width;
};

G_DEFINE_FINAL_TYPE(FwpSourceGutter, fwp_source_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static void paint_text(GtkSnapshot *snapshot, PangoLayout *layout, const char *text, int right,
                       const GdkRGBA *color)
{
    int width = 0;

    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, NULL);
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(right - width - GAP / 2.0F, 0));
    gtk_snapshot_append_layout(snapshot, layout, color);
    gtk_snapshot_restore(snapshot);
}

static void snapshot_line(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                          GtkSourceGutterLines *lines, guint line)
{
    FwpSourceGutter *gutter = FWP_SOURCE_GUTTER(renderer);
    const FwpLineNote *note = fwp_annotation_note(gutter->annotation, line + 1);

    if (!note)
        return;

    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(gutter), "0");
    int count_end = gutter->self_width + gutter->count_width, height = 0;
    float x = 0, y = 0;
    GdkRGBA ink, mark;

    gtk_style_context_get_color(gtk_widget_get_style_context(GTK_WIDGET(gutter)), &ink);
    gdk_rgba_parse(&mark, note->coverage->color);
    pango_layout_get_pixel_size(layout, NULL, &height);
    gtk_source_gutter_renderer_align_cell(renderer, line, 0, (float)height, &x, &y);

    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(0, y));
    fwp_paint_heat(snapshot, &GRAPHENE_RECT_INIT(0, 0, gutter->self_width, height - 1), note->heat);
    paint_text(snapshot, layout, note->self, gutter->self_width, &ink);
    paint_text(snapshot, layout, note->count, count_end, &ink);
    paint_text(snapshot, layout, note->coverage->mark, count_end + gutter->mark_width, &mark);
    gtk_snapshot_restore(snapshot);
}

static void finalize(GObject *object)
{
    g_clear_pointer(&FWP_SOURCE_GUTTER(object)->annotation, fwp_annotation_unref);
    G_OBJECT_CLASS(fwp_source_gutter_parent_class)->finalize(object);
}

static void fwp_source_gutter_class_init(FwpSourceGutterClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = snapshot_line;
}

static void fwp_source_gutter_init(FwpSourceGutter *gutter)
{
    gtk_widget_add_css_class(GTK_WIDGET(gutter), "heat");
}

FwpSourceGutter *fwp_source_gutter_new(void)
{
    return g_object_new(FWP_TYPE_SOURCE_GUTTER, "yalign", 0.5F, NULL);
}

static void measure_columns(FwpSourceGutter *gutter)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(gutter), "0");
    glong self_digits = FEWEST_SELF_DIGITS, count_digits = 0;
    GHashTableIter notes;
    FwpLineNote *note = NULL;
    int digit = 0;

    pango_layout_get_pixel_size(layout, &digit, NULL);
    g_hash_table_iter_init(&notes, gutter->annotation->notes);
    while (g_hash_table_iter_next(&notes, NULL, (gpointer *)&note)) {
        self_digits = MAX(self_digits, g_utf8_strlen(note->self, -1));
        count_digits = MAX(count_digits, g_utf8_strlen(note->count, -1));
    }
    gutter->self_width = digit * self_digits + GAP;
    gutter->count_width =
        count_digits ? digit * MAX(count_digits, FEWEST_COUNT_DIGITS) + 2 * GAP : 0;
    gutter->mark_width = digit + 2 * GAP;
}

void fwp_source_gutter_set_annotation(FwpSourceGutter *gutter, FwpAnnotation *annotation)
{
    g_clear_pointer(&gutter->annotation, fwp_annotation_unref);
    gutter->annotation = annotation ? fwp_annotation_ref(annotation) : NULL;
    gutter->self_width = gutter->count_width = gutter->mark_width = 0;
    if (annotation)
        measure_columns(gutter);
    gtk_widget_set_size_request(GTK_WIDGET(gutter),
                                gutter->self_width + gutter->count_width + gutter->mark_width, -1);
    gtk_widget_queue_draw(GTK_WIDGET(gutter));
}

void fwp_source_gutter_get_widths(FwpSourceGutter *gutter, int *self, int *count)
{
    *self = gutter->self_width;
    *count = gutter->count_width;
}
