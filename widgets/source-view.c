#include "source-view.h"

#include "chooser.h"
#include "coverage/stored.h"
#include "job.h"
#include "program/names.h"
#include "source-text.h"
#include "table-grid.h"

#include <glib/gi18n.h>

typedef struct {
    FwpSnapshot *snapshot;
    FwpFilter filter;
    FwpFunctionId function; /* 0 asks for the hottest */
    gboolean wants_instructions;
    FwpArrangement arrangement;
    GStrv source_maps;
    guint loaded_file;

    const FwpFunction *code; /* NULL unless it is a function of the program */
    FwpSource *source;       /* NULL when it is loaded already, or missing */
    FwpListing *listing;
    FwpAnnotation *annotation;
    GError *error;
} Request;

struct _FwpSourceView {
    GtkBox parent;
    GtkLabel *title, *subtitle;
    GtkToggleButton *instructions_switch;
    GtkStack *stack;
    AdwStatusPage *message;
    GtkWidget *locate_button, *changed_notice;
    GtkButton *region_button;
    FwpSourceText *text;
    FwpTableGrid *grid;

    FwpViewState *state;
    FwpJob *job;
    GPtrArray *source_maps; /* from the files that the user located, newest first */
    FwpListing *listing;
    FwpFunctionId function; /* the one on screen */
    char *compiled_path;    /* of the function's file */
    guint loaded_file;
    gboolean is_changed;
    FwpFunctionId settled_function; /* scrolled to its hottest spot, and now left to the user */
};

G_DEFINE_FINAL_TYPE(FwpSourceView, fwp_source_view, GTK_TYPE_BOX)

static gpointer prepare(gpointer widget)
{
    FwpSourceView *view = widget;
    FwpSnapshot *snapshot = fwp_view_state_snapshot(view->state);

    if (!snapshot)
        return NULL;

    Request *request = g_new0(Request, 1);

    request->snapshot = fwp_snapshot_ref(snapshot);
    request->filter = *fwp_view_state_filter(view->state);
    request->function = fwp_view_state_function(view->state);
    request->wants_instructions = gtk_toggle_button_get_active(view->instructions_switch);
    request->source_maps = g_strdupv((GStrv)view->source_maps->pdata);
    request->loaded_file = view->loaded_file;
    request->arrangement.sort_column = FWP_NO_INDEX;
    if (request->wants_instructions)
        fwp_table_grid_get_sort(view->grid, &request->arrangement);
    return request;
}

static FwpTable *build(Request *request, const char *id)
{
    return fwp_table_build(fwp_table_type_find(id, NULL), request->snapshot, &request->filter,
                           &request->error);
}

static FwpFunctionId find_hottest_function(Request *request)
{
    g_autoptr(FwpTable) functions = build(request, "functions");

    for (guint row = 0; functions && row < fwp_table_n_rows(functions); row++) {
        FwpFunctionId function = fwp_table_row_function(functions, row);

        if (fwp_function_id_function(request->snapshot, function))
            return function;
    }
    return 0;
}

/* The recording's own copy is best, unless it is not what was compiled. */
static FwpSource *find_source(const Request *request, guint file)
{
    g_autoptr(FwpSource) stored = fwp_snapshot_source(request->snapshot, file);

    if (stored && stored->state == FWP_SOURCE_MATCHES)
        return g_steal_pointer(&stored);

    FwpSource *found = fwp_program_find_source(fwp_snapshot_program(request->snapshot), file,
                                               (const char *const *)request->source_maps);

    return found ? found : g_steal_pointer(&stored);
}

static void work(gpointer data)
{
    Request *request = data;

    if (!request->function)
        request->function = find_hottest_function(request);
    request->code = fwp_function_id_function(request->snapshot, request->function);
    if (!request->code || (!request->wants_instructions && request->code->file == FWP_NO_INDEX))
        return;

    if (request->wants_instructions)
        request->filter.function = request->function;
    else
        request->filter.file = request->code->file;

    g_autoptr(FwpTable) table =
        build(request, request->wants_instructions ? "instructions" : "lines");

    if (table)
        request->listing = fwp_listing_new(table, &request->arrangement);
    if (!table || request->wants_instructions)
        return;
    request->annotation = fwp_annotation_new(table, request->function);
    if (request->code->file != request->loaded_file)
        request->source = find_source(request, request->code->file);
}

static void free_request(gpointer data)
{
    Request *request = data;

    fwp_snapshot_unref(request->snapshot);
    g_strfreev(request->source_maps);
    g_clear_pointer(&request->source, fwp_source_free);
    g_clear_pointer(&request->listing, fwp_listing_unref);
    g_clear_pointer(&request->annotation, fwp_annotation_unref);
    g_clear_error(&request->error);
    g_free(request);
}

static void show_message(FwpSourceView *view, const char *title, const char *text)
{
    g_autofree char *markup = g_markup_escape_text(text, -1);

    adw_status_page_set_title(view->message, title);
    adw_status_page_set_description(view->message, markup);
    gtk_widget_set_visible(view->locate_button, FALSE);
    gtk_stack_set_visible_child(view->stack, GTK_WIDGET(view->message));
}

static void show_heading(FwpSourceView *view, const Request *request)
{
    guint n_files = 0;
    const char *const *files = fwp_program_files(fwp_snapshot_program(request->snapshot), &n_files);
    const char *path =
        request->code && request->code->file < n_files ? files[request->code->file] : NULL;
    g_autofree char *file = path ? g_filename_display_basename(path) : g_strdup("");
    g_autofree char *whole = path ? g_filename_display_name(path) : NULL;
    g_autofree char *name =
        request->function ? fwp_function_id_name(request->snapshot, request->function) : NULL;
    g_autofree char *valid = g_utf8_make_valid(name ? name : "", -1);

    g_free(view->compiled_path);
    view->compiled_path = g_strdup(path);
    gtk_label_set_text(view->title, valid);
    gtk_label_set_text(view->subtitle, file);
    gtk_widget_set_tooltip_text(GTK_WIDGET(view->subtitle), whole);
}

static void explain_missing_code(FwpSourceView *view, const Request *request)
{
    guint n_functions = 0;

    fwp_program_functions(fwp_snapshot_program(request->snapshot), &n_functions);
    if (n_functions == 0)
        show_message(view, _("No Symbols"),
                     _("Give the firmware’s ELF file to see functions and their source."));
    else if (!request->function)
        show_message(view, _("No Function Selected"), _("Click a function to see its source."));
    else if (fwp_function_id_is_state(request->function))
        show_message(view, _("No Code"), _("No code is known to have run in this time."));
    else
        show_message(view, _("No Code"), _("This is not a function of the firmware’s ELF file."));
}

static guint find_hottest_position(const FwpListing *listing)
{
    guint self = fwp_table_find_column(listing->table, "self");

    for (guint i = 0; i < listing->order->len; i++) {
        if (fwp_cell_number(fwp_table_cell(listing->table, fwp_listing_row(listing, i), self)) ==
            listing->columns[self].largest)
            return i;
    }
    return 0;
}

static void show_instructions(FwpSourceView *view, const Request *request)
{
    if (!request->listing || request->listing->order->len == 0) {
        show_message(view, _("No Instructions"),
                     _("This function is only ever inlined, or its ELF file was not given."));
        return;
    }
    gtk_stack_set_visible_child(view->stack, GTK_WIDGET(view->grid));
    fwp_table_grid_set_listing(view->grid, request->listing);
    if (view->settled_function != request->function)
        fwp_table_grid_scroll_to(view->grid, find_hottest_position(request->listing));
    view->settled_function = request->function;
}

static void explain_missing_source(FwpSourceView *view)
{
    g_autofree char *path = g_filename_display_name(view->compiled_path);
    g_autofree char *text = g_strdup_printf(
        _("It was compiled as %s. Locate it, or switch to Asm to see the instructions."), path);

    show_message(view, _("Source File Not Found"), text);
    gtk_widget_set_visible(view->locate_button, TRUE);
}

static void show_source(FwpSourceView *view, const Request *request)
{
    if (request->source) {
        fwp_source_text_set_source(view->text, request->source);
        view->loaded_file = request->code->file;
        view->is_changed = request->source->state == FWP_SOURCE_CHANGED;
        view->settled_function = 0;
    }
    if (view->loaded_file != request->code->file) {
        explain_missing_source(view);
        return;
    }

    guint chosen = fwp_view_state_line(view->state);
    guint line = chosen ? chosen : request->annotation->hottest_line;

    gtk_stack_set_visible_child(view->stack, GTK_WIDGET(view->text));
    gtk_widget_set_visible(view->changed_notice, view->is_changed);
    fwp_source_text_set_annotation(view->text, view->is_changed ? NULL : request->annotation);
    if (view->settled_function != request->function)
        fwp_source_text_go_to_line(view->text, line ? line : request->code->line);
    view->settled_function = request->function;
}

static gboolean shows_text(FwpSourceView *view)
{
    return gtk_stack_get_visible_child(view->stack) == GTK_WIDGET(view->text);
}

/* NULL unless a function of the program is on screen. */
static const FwpFunction *shown_code(FwpSourceView *view)
{
    const FwpSnapshot *snapshot = fwp_view_state_snapshot(view->state);

    return snapshot ? fwp_function_id_function(snapshot, view->function) : NULL;
}

static gboolean get_marked_lines(FwpSourceView *view, guint *first, guint *last)
{
    fwp_source_text_get_lines(view->text, first, last);
    return shows_text(view) && !view->is_changed && *first < *last;
}

static gboolean can_be_timed(FwpSourceView *view)
{
    return shown_code(view) &&
           !fwp_coverage_is_stored(fwp_snapshot_program(fwp_view_state_snapshot(view->state)));
}

static void show_region_button(FwpSourceView *view)
{
    guint first = 0, last = 0;
    g_autofree char *label = get_marked_lines(view, &first, &last)
                                 ? g_strdup_printf(_("Time Lines %u–%u…"), first, last)
                                 : g_strdup(_("Time Function…"));

    gtk_button_set_label(view->region_button, label);
    gtk_widget_set_visible(GTK_WIDGET(view->region_button), can_be_timed(view));
}

static void show(gpointer widget, gpointer data)
{
    FwpSourceView *view = widget;
    Request *request = data;

    g_clear_pointer(&view->listing, fwp_listing_unref);
    view->listing = request->listing ? fwp_listing_ref(request->listing) : NULL;
    gtk_widget_set_visible(view->changed_notice, FALSE);
    show_heading(view, request);
    if (request->error)
        show_message(view, _("Cannot Show This Function"), request->error->message);
    else if (!request->code)
        explain_missing_code(view, request);
    else if (request->wants_instructions)
        show_instructions(view, request);
    else if (request->annotation)
        show_source(view, request);
    else
        show_message(view, _("No Debug Data"),
                     _("Build this function with -g to see its source, or switch to Asm to see "
                       "the instructions."));
    view->function = request->function;
    show_region_button(view);
}

static const FwpJobType job_type = {prepare, work, show, free_request};

static void start_afresh(FwpSourceView *view)
{
    view->settled_function = 0;
    fwp_job_restart(view->job);
}

static void on_state_changed(FwpSourceView *view, FwpViewChange change)
{
    if (change & FWP_VIEW_RECORDING) {
        view->loaded_file = FWP_NO_INDEX;
        view->function = 0;
        fwp_table_grid_set_listing(view->grid, NULL);
        g_clear_pointer(&view->listing, fwp_listing_unref);
    }
    if (change & FWP_VIEW_FUNCTION)
        start_afresh(view);
    else if (change & FWP_VIEW_FILTER)
        fwp_job_restart(view->job);
    else if (change & FWP_VIEW_SNAPSHOT)
        fwp_job_refresh(view->job);
}

static void use_located_file(gpointer widget, const char *path)
{
    FwpSourceView *view = widget;

    if (!view->compiled_path)
        return;
    g_ptr_array_insert(view->source_maps, 0, fwp_source_map_infer(view->compiled_path, path));
    view->loaded_file = FWP_NO_INDEX;
    start_afresh(view);
}

/* With an empty path it asks for one. */
static void locate(GtkWidget *widget, const char *action, GVariant *parameter)
{
    const char *path = g_variant_get_string(parameter, NULL);

    if (*path)
        use_located_file(widget, path);
    else
        fwp_choose_path(widget, _("Locate Source File"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
                        use_located_file);
}

/* A static function of the same file hides any other of that name. */
static const FwpFunction *find_function(const FwpProgram *program, const char *name, guint file)
{
    guint n_functions = 0;
    const FwpFunction *functions = fwp_program_functions(program, &n_functions), *found = NULL;

    for (guint i = 0; *name && i < n_functions; i++) {
        if (fwp_name_matches(functions[i].name, name) && (!found || functions[i].file == file))
            found = &functions[i];
    }
    return found;
}

static void follow(GtkWidget *widget, const char *action, GVariant *parameter)
{
    FwpSourceView *view = FWP_SOURCE_VIEW(widget);
    g_auto(GStrv) names = fwp_source_text_names(view->text);

    for (guint i = 0; shown_code(view) && shows_text(view) && names[i]; i++) {
        const FwpFunction *callee =
            find_function(fwp_snapshot_program(fwp_view_state_snapshot(view->state)), names[i],
                          view->loaded_file);

        if (callee && callee != shown_code(view)) {
            fwp_view_state_set_function(view->state, fwp_function_id_of(callee));
            return;
        }
    }
    gtk_widget_error_bell(widget);
}

static void dispose(GObject *object)
{
    gtk_widget_dispose_template(GTK_WIDGET(object), FWP_TYPE_SOURCE_VIEW);
    G_OBJECT_CLASS(fwp_source_view_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    FwpSourceView *view = FWP_SOURCE_VIEW(object);

    g_object_unref(view->state);
    g_ptr_array_unref(view->source_maps);
    g_clear_pointer(&view->listing, fwp_listing_unref);
    g_free(view->compiled_path);
    G_OBJECT_CLASS(fwp_source_view_parent_class)->finalize(object);
}

static void fwp_source_view_class_init(FwpSourceViewClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);

    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_type_ensure(FWP_TYPE_SOURCE_TEXT);
    gtk_widget_class_set_template_from_resource(widget, "/org/fwprof/Fwprof/ui/source-view.ui");
    gtk_widget_class_bind_template_child(widget, FwpSourceView, title);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, subtitle);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, instructions_switch);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, stack);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, message);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, locate_button);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, changed_notice);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, text);
    gtk_widget_class_bind_template_child(widget, FwpSourceView, region_button);
    gtk_widget_class_bind_template_callback(widget, start_afresh);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_F12, 0, "source.follow", NULL);
    gtk_widget_class_install_action(widget, "source.follow", NULL, follow);
    gtk_widget_class_install_action(widget, "source.locate", "s", locate);
}

static void fwp_source_view_init(FwpSourceView *view)
{
    static const char *const in_heading[] = {"function", "file", NULL};

    view->source_maps = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    view->loaded_file = FWP_NO_INDEX;
    view->job = fwp_job_new(&job_type, GTK_WIDGET(view));
    gtk_widget_init_template(GTK_WIDGET(view));
    view->grid =
        FWP_TABLE_GRID(fwp_table_grid_new(fwp_table_type_find("instructions", NULL), in_heading));
    gtk_stack_add_child(view->stack, GTK_WIDGET(view->grid));
    g_signal_connect_swapped(view->grid, "sorted", G_CALLBACK(start_afresh), view);
    g_signal_connect_object(view->text, "moved", G_CALLBACK(show_region_button), view,
                            G_CONNECT_SWAPPED);
}

GtkWidget *fwp_source_view_new(FwpViewState *state)
{
    FwpSourceView *view = g_object_new(FWP_TYPE_SOURCE_VIEW, "name", "source", NULL);

    view->state = g_object_ref(state);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), view,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(view);
}

FwpListing *fwp_source_view_listing(FwpSourceView *view)
{
    return view->listing;
}

/* The file's name alone, unless another file of the program has it too. */
static char *name_file(FwpSourceView *view)
{
    guint n_files = 0;
    const char *const *files =
        fwp_program_files(fwp_snapshot_program(fwp_view_state_snapshot(view->state)), &n_files);
    g_autofree char *name = g_path_get_basename(view->compiled_path);

    for (guint i = 0; i < n_files; i++) {
        g_autofree char *other = g_path_get_basename(files[i]);

        if (i != view->loaded_file && g_str_equal(name, other))
            return g_strdup(view->compiled_path);
    }
    return g_steal_pointer(&name);
}

char *fwp_source_view_region(FwpSourceView *view)
{
    const FwpFunction *code = shown_code(view);
    guint first = 0, last = 0;

    if (!can_be_timed(view))
        return NULL;
    if (!get_marked_lines(view, &first, &last)) {
        g_autofree char *name = g_strndup(code->name, strcspn(code->name, "(<="));

        return g_strdup_printf("%s=%s", name, code->name);
    }

    g_autofree char *file = name_file(view);
    g_autofree char *stem = g_path_get_basename(file);

    stem[strcspn(stem, ".=")] = '\0';
    return g_strdup_printf("%s_%u_%u=%s:%u..%u", stem, first, last, file, first, last);
}

void fwp_source_view_go_to_uncovered(FwpSourceView *view, int direction)
{
    if (!shows_text(view) || !fwp_source_text_go_to_uncovered(view->text, direction))
        gtk_widget_error_bell(GTK_WIDGET(view));
}

gboolean fwp_source_view_start_search(FwpSourceView *view)
{
    if (shows_text(view))
        fwp_source_text_start_search(view->text);
    return shows_text(view);
}
