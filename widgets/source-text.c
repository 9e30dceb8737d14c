#include "source-text.h"

#include "source-gutter.h"

#include <adwaita.h>
#include <glib/gi18n.h>

#define TINT_OPACITY 0.16F
#define BEFORE_LINE_NUMBERS (GTK_SOURCE_VIEW_GUTTER_POSITION_LINES - 1)

struct _FwpSourceText {
    GtkBox parent;
    GtkSourceView *view;
    GtkTextBuffer *buffer;
    GtkWidget *self_title, *count_title;
    GtkLabel *cursor_note, *legend;

    FwpSourceGutter *gutter;
    FwpAnnotation *annotation;
};

G_DEFINE_FINAL_TYPE(FwpSourceText, fwp_source_text, GTK_TYPE_BOX)

static GtkTextIter find_cursor(FwpSourceText *text)
{
    GtkTextIter cursor;

    gtk_text_buffer_get_iter_at_mark(text->buffer, &cursor,
                                     gtk_text_buffer_get_insert(text->buffer));
    return cursor;
}

static void describe_cursor(FwpSourceText *text)
{
    GtkTextIter cursor = find_cursor(text);
    guint line = gtk_text_iter_get_line(&cursor) + 1;
    g_autofree char *note =
        text->annotation ? fwp_annotation_describe(text->annotation, line) : g_strdup("");

    gtk_label_set_text(text->cursor_note, note);
}

static void show_legend(FwpSourceText *text)
{
    g_autoptr(GString) markup = g_string_new(NULL);

    for (const FwpCoverageStyle *style = fwp_coverage_styles; style->id; style++) {
        g_autofree char *entry = g_markup_printf_escaped(
            "<span color='%s'>%s</span> %s    ", style->color, style->mark, _(style->title));

        if (text->annotation && style->is_sampled == text->annotation->is_sampled)
            g_string_append(markup, entry);
    }
    if (text->annotation && text->annotation->is_sampled)
        g_string_append(markup, _("A line that no sample hit may still have run"));
    gtk_label_set_markup(text->legend, markup->str);
    gtk_widget_set_visible(GTK_WIDGET(text->legend), markup->len > 0);
}

static void show_title(GtkWidget *title, int width)
{
    gtk_widget_set_size_request(title, width, -1);
    gtk_widget_set_visible(title, width > 0);
}

static void tint_lines(FwpSourceText *text)
{
    GtkTextIter start, end;

    for (const FwpCoverageStyle *style = fwp_coverage_styles; style->id; style++) {
        gtk_text_buffer_get_bounds(text->buffer, &start, &end);
        if (style->is_tinted)
            gtk_text_buffer_remove_tag_by_name(text->buffer, style->id, &start, &end);
    }
    for (int line = 0; line < gtk_text_buffer_get_line_count(text->buffer); line++) {
        const FwpLineNote *note = fwp_annotation_note(text->annotation, line + 1);

        if (note && note->coverage->is_tinted) {
            gtk_text_buffer_get_iter_at_line(text->buffer, &start, line);
            gtk_text_buffer_get_iter_at_line(text->buffer, &end, line + 1);
            gtk_text_buffer_apply_tag_by_name(text->buffer, note->coverage->id, &start, &end);
        }
    }
}

void fwp_source_text_set_annotation(FwpSourceText *text, FwpAnnotation *annotation)
{
    int self_width = 0, count_width = 0;

    g_clear_pointer(&text->annotation, fwp_annotation_unref);
    text->annotation = annotation ? fwp_annotation_ref(annotation) : NULL;
    fwp_source_gutter_set_annotation(text->gutter, annotation);
    fwp_source_gutter_get_widths(text->gutter, &self_width, &count_width);
    show_title(text->self_title, self_width);
    show_title(text->count_title, count_width);
    tint_lines(text);
    show_legend(text);
    describe_cursor(text);
}

void fwp_source_text_set_source(FwpSourceText *text, const FwpSource *source)
{
    GtkSourceLanguage *language = gtk_source_language_manager_guess_language(
        gtk_source_language_manager_get_default(), source->path, NULL);

    gtk_text_buffer_set_text(text->buffer, source->text, -1);
    gtk_source_buffer_set_language(GTK_SOURCE_BUFFER(text->buffer), language);
}

static gboolean centre_cursor(gpointer data)
{
    FwpSourceText *text = data;
    GtkAdjustment *down = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(text->view));
    GtkTextIter cursor = find_cursor(text);
    int y = 0;

    gtk_text_view_get_line_yrange(GTK_TEXT_VIEW(text->view), &cursor, &y, NULL);
    gtk_adjustment_set_value(down, y - gtk_adjustment_get_page_size(down) / 2);
    gtk_adjustment_set_value(gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(text->view)), 0);
    return G_SOURCE_REMOVE;
}

/* The view's own scrolling falls short in new text. This waits until the view has its size and,
 * by being idle, until the lines are measured. */
static gboolean await_layout(GtkWidget *text, GdkFrameClock *clock, gpointer data)
{
    if (gtk_widget_get_height(text) == 0)
        return G_SOURCE_CONTINUE;
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, centre_cursor, g_object_ref(text), g_object_unref);
    return G_SOURCE_REMOVE;
}

void fwp_source_text_go_to_line(FwpSourceText *text, guint line)
{
    GtkTextIter start;

    gtk_text_buffer_get_iter_at_line(text->buffer, &start, (int)CLAMP(line, 1, G_MAXINT) - 1);
    gtk_text_buffer_place_cursor(text->buffer, &start);
    gtk_widget_add_tick_callback(GTK_WIDGET(text), await_layout, NULL, NULL);
}

static void follow_theme(FwpSourceText *text)
{
    gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());

    gtk_source_buffer_set_style_scheme(
        GTK_SOURCE_BUFFER(text->buffer),
        gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                   is_dark ? "Adwaita-dark" : "Adwaita"));
}

static void dispose(GObject *object)
{
    gtk_widget_dispose_template(GTK_WIDGET(object), FWP_TYPE_SOURCE_TEXT);
    g_clear_pointer(&FWP_SOURCE_TEXT(object)->annotation, fwp_annotation_unref);
    G_OBJECT_CLASS(fwp_source_text_parent_class)->dispose(object);
}

static void fwp_source_text_class_init(FwpSourceTextClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(GTK_SOURCE_TYPE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, "/org/fwprof/Fwprof/ui/source-text.ui");
    gtk_widget_class_bind_template_child(widget, FwpSourceText, view);
    gtk_widget_class_bind_template_child(widget, FwpSourceText, self_title);
    gtk_widget_class_bind_template_child(widget, FwpSourceText, count_title);
    gtk_widget_class_bind_template_child(widget, FwpSourceText, cursor_note);
    gtk_widget_class_bind_template_child(widget, FwpSourceText, legend);
}

static void fwp_source_text_init(FwpSourceText *text)
{
    gtk_widget_init_template(GTK_WIDGET(text));
    text->buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(text->view));
    text->gutter = fwp_source_gutter_new();
    gtk_text_buffer_set_enable_undo(text->buffer, FALSE);
    gtk_source_gutter_insert(gtk_source_view_get_gutter(text->view, GTK_TEXT_WINDOW_LEFT),
                             GTK_SOURCE_GUTTER_RENDERER(text->gutter), BEFORE_LINE_NUMBERS);
    for (const FwpCoverageStyle *style = fwp_coverage_styles; style->id; style++) {
        GdkRGBA tint;

        gdk_rgba_parse(&tint, style->color);
        tint.alpha = TINT_OPACITY;
        gtk_text_buffer_create_tag(text->buffer, style->id, "paragraph-background-rgba", &tint,
                                   NULL);
    }
    g_signal_connect_object(text->buffer, "notify::cursor-position", G_CALLBACK(describe_cursor),
                            text, G_CONNECT_SWAPPED);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_theme), text, G_CONNECT_SWAPPED);
    follow_theme(text);
}
