#include "source-text.h"

#include "source-gutter.h"
#include "source-search.h"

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

    GtkSearchBar *search;
    FwpSourceGutter *gutter;
    FwpAnnotation *annotation;
};

G_DEFINE_FINAL_TYPE(FwpSourceText, fwp_source_text, GTK_TYPE_BOX)

static guint moved_signal;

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
    gtk_widget_set_tooltip_text(GTK_WIDGET(text->cursor_note), note);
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

gboolean fwp_source_text_go_to_uncovered(FwpSourceText *text, int direction)
{
    GtkTextIter cursor = find_cursor(text);
    guint line = text->annotation
                     ? fwp_annotation_find_uncovered(text->annotation,
                                                     gtk_text_iter_get_line(&cursor) + 1, direction)
                     : 0;

    if (line)
        fwp_source_text_go_to_line(text, line);
    return line != 0;
}

void fwp_source_text_start_search(FwpSourceText *text)
{
    gtk_search_bar_set_search_mode(text->search, TRUE);
    gtk_widget_grab_focus(gtk_search_bar_get_child(text->search));
}

void fwp_source_text_get_lines(FwpSourceText *text, guint *first, guint *last)
{
    GtkTextIter start, end;

    gtk_text_buffer_get_selection_bounds(text->buffer, &start, &end);
    *first = gtk_text_iter_get_line(&start) + 1;
    *last = gtk_text_iter_get_line(&end) + 1;
}

static gboolean ends_name(gunichar character, gpointer data)
{
    return character != '_' && !g_unichar_isalnum(character);
}

GStrv fwp_source_text_names(FwpSourceText *text)
{
    GtkTextIter word = find_cursor(text), start = word, end = word;

    gtk_text_iter_set_line_offset(&start, 0);
    if (!gtk_text_iter_ends_line(&end))
        gtk_text_iter_forward_to_line_end(&end);
    if (!gtk_text_iter_backward_find_char(&word, ends_name, NULL, &start))
        word = start;

    g_autofree char *after = gtk_text_iter_get_text(&word, &end);
    g_autofree char *before = gtk_text_iter_get_text(&start, &word);
    g_autofree char *line = g_strconcat(after, " ", before, NULL);

    return g_regex_split_simple("\\W+", line, 0, 0);
}

/* The view moves marks of its own while it is laid out, when no widget may change. */
static void on_mark_set(FwpSourceText *text, GtkTextIter *place, GtkTextMark *mark)
{
    if (mark == gtk_text_buffer_get_insert(text->buffer) ||
        mark == gtk_text_buffer_get_selection_bound(text->buffer))
        g_signal_emit(text, moved_signal, 0);
}

static void on_pressed(GtkEventController *click, int n_presses, double x, double y,
                       FwpSourceText *text)
{
    GtkTextView *view = GTK_TEXT_VIEW(text->view);
    GtkTextIter place;
    int across = 0, down = 0;

    if (!(gtk_event_controller_get_current_event_state(click) & GDK_CONTROL_MASK))
        return;
    gtk_gesture_set_state(GTK_GESTURE(click), GTK_EVENT_SEQUENCE_CLAIMED);
    gtk_text_view_window_to_buffer_coords(view, GTK_TEXT_WINDOW_WIDGET, (int)x, (int)y, &across,
                                          &down);
    gtk_text_view_get_iter_at_location(view, &place, across, down);
    gtk_text_buffer_place_cursor(text->buffer, &place);
    gtk_widget_activate_action(GTK_WIDGET(text), "source.follow", NULL);
}

static gboolean explain_line(FwpSourceText *text, int x, int y, gboolean by_keys, GtkTooltip *tip)
{
    GtkTextIter start;

    gtk_text_view_window_to_buffer_coords(GTK_TEXT_VIEW(text->view), GTK_TEXT_WINDOW_WIDGET, x, y,
                                          NULL, &y);
    gtk_text_view_get_line_at_y(GTK_TEXT_VIEW(text->view), &start, y, NULL);

    guint line = gtk_text_iter_get_line(&start) + 1;
    const FwpLineNote *note = fwp_annotation_note(text->annotation, line);

    if (by_keys || !note || !*note->missed)
        return FALSE;

    g_autofree char *words = fwp_annotation_describe(text->annotation, line);

    gtk_tooltip_set_text(tip, words);
    return TRUE;
}

static void add_pointer(FwpSourceText *text)
{
    GtkGesture *click =
        g_object_new(GTK_TYPE_GESTURE_CLICK, "propagation-phase", GTK_PHASE_CAPTURE, NULL);

    g_signal_connect(click, "pressed", G_CALLBACK(on_pressed), text);
    gtk_widget_add_controller(GTK_WIDGET(text->view), GTK_EVENT_CONTROLLER(click));
    gtk_widget_set_has_tooltip(GTK_WIDGET(text->view), TRUE);
    g_signal_connect_swapped(text->view, "query-tooltip", G_CALLBACK(explain_line), text);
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
    moved_signal = g_signal_new("moved", FWP_TYPE_SOURCE_TEXT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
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
    text->search = fwp_source_search_new(text->view);
    gtk_box_prepend(GTK_BOX(text), GTK_WIDGET(text->search));
    add_pointer(text);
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
    g_signal_connect_object(text->buffer, "mark-set", G_CALLBACK(on_mark_set), text,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                            G_CALLBACK(follow_theme), text, G_CONNECT_SWAPPED);
    follow_theme(text);
}
