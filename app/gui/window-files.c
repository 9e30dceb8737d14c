#include "window-private.h"

#include "chooser.h"
#include "demo.h"
#include "file/file.h"
#include "inputs.h"
#include "record-form.h"
#include "sim/rerun.h"

#include <glib/gi18n.h>

void fwp_window_with_path(FwpWindow *window, GVariant *parameter, const char *title,
                          GtkFileChooserAction action, const char *suffix,
                          void (*chosen)(gpointer window, const char *path))
{
    const char *path = parameter ? g_variant_get_string(parameter, NULL) : "";

    if (*path) {
        chosen(window, path);
        return;
    }

    g_autofree char *stem = suffix ? fwp_document_name(window->document) : NULL;
    char *dot = stem ? strrchr(stem, '.') : NULL;

    if (dot)
        *dot = '\0';

    g_autofree char *name = stem ? g_strconcat(stem, suffix, NULL) : NULL;

    fwp_choose_path(GTK_WIDGET(window), title, action, name, chosen);
}

void fwp_window_begin_write(FwpWindow *window)
{
    g_object_ref(window);
    window->n_writes++;
    gtk_widget_add_css_class(GTK_WIDGET(window), "busy");
    gtk_widget_set_cursor_from_name(GTK_WIDGET(window), "progress");
    g_application_hold(g_application_get_default());
}

void fwp_window_end_write(FwpWindow *window, const char *success, const GError *error)
{
    if (error && !gtk_widget_get_realized(GTK_WIDGET(window))) {
        g_printerr("fwprof: %s\n", error->message);
    } else if (error) {
        fwp_window_show_error(window, error);
    } else {
        fwp_notices_forget(window->notices, "error");
        adw_toast_overlay_add_toast(window->toasts,
                                    g_object_new(ADW_TYPE_TOAST, "title", success, "timeout", 2,
                                                 "priority", ADW_TOAST_PRIORITY_HIGH, NULL));
    }
    if (--window->n_writes == 0) {
        gtk_widget_remove_css_class(GTK_WIDGET(window), "busy");
        gtk_widget_set_cursor(GTK_WIDGET(window), NULL);
    }
    g_application_release(g_application_get_default());
    g_object_unref(window);
}

static void take_next_step(FwpWindow *window)
{
    FwpWindowStep step = window->next_step;

    window->next_step = NULL;
    if (step)
        step(window);
}

static void on_saved(GObject *document, GAsyncResult *result, gpointer data)
{
    g_autoptr(FwpWindow) window = g_object_ref(data);
    g_autoptr(GError) error = NULL;

    fwp_document_save_finish(FWP_DOCUMENT(document), result, &error);
    fwp_window_end_write(window, _("Recording saved"), error);
    if (!error && gtk_widget_get_realized(GTK_WIDGET(window)))
        take_next_step(window);
}

static void save_to(gpointer data, const char *path)
{
    FwpWindow *window = data;

    if (!window->document)
        return;
    fwp_window_begin_write(window);
    fwp_document_save_async(window->document, path, on_saved, window);
}

static void save_with(FwpWindow *window, GVariant *path)
{
    fwp_window_with_path(window, path, _("Save Recording"), GTK_FILE_CHOOSER_ACTION_SAVE, ".fwprof",
                         save_to);
}

static void save(GSimpleAction *action, GVariant *path, gpointer window)
{
    FWP_WINDOW(window)->next_step = NULL;
    save_with(window, path);
}

static void on_answer(FwpWindow *window, const char *response)
{
    if (g_str_equal(response, "discard"))
        take_next_step(window);
    else if (g_str_equal(response, "save"))
        save_with(window, NULL);
    else if (window->form)
        gtk_window_destroy(window->form);
}

void fwp_window_confirm_drop(FwpWindow *window, FwpWindowStep step)
{
    window->next_step = step;
    if (!window->document || !fwp_document_is_unsaved(window->document)) {
        take_next_step(window);
        return;
    }

    GtkWindow *parent = window->form ? window->form : GTK_WINDOW(window);
    AdwMessageDialog *question = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        parent, _("Save the Recording?"),
        _("The open recording is not saved, and will be lost if you go on.")));

    /* The answer may destroy the parent, which libadwaita 1.2 still uses afterwards. */
    g_object_set_data_full(G_OBJECT(question), "parent", g_object_ref(parent), g_object_unref);
    adw_message_dialog_add_responses(question, "cancel", _("_Cancel"), "discard", _("_Discard"),
                                     "save", _("_Save…"), NULL);
    adw_message_dialog_set_response_appearance(question, "discard", ADW_RESPONSE_DESTRUCTIVE);
    adw_message_dialog_set_response_appearance(question, "save", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(question, "save");
    adw_message_dialog_set_close_response(question, "cancel");
    g_signal_connect_object(question, "response", G_CALLBACK(on_answer), window, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(question));
}

static void start_waiting(FwpWindow *window)
{
    g_autoptr(FwpDocument) document = g_steal_pointer(&window->waiting);

    fwp_window_start(window, document);
}

void fwp_window_load(FwpWindow *window, FwpDocument *document)
{
    g_set_object(&window->waiting, document);
    fwp_window_confirm_drop(window, start_waiting);
}

/* The first that is no ELF; an ELF alone is opened too, which offers to record it. */
static const char *find_main_input(const GSList *files)
{
    for (const GSList *file = files; file; file = file->next) {
        const char *path = g_file_peek_path(file->data);

        if (path && !fwp_is_elf_file(path))
            return path;
    }
    return files ? g_file_peek_path(files->data) : NULL;
}

void fwp_window_open_files(gpointer window, const GSList *files)
{
    g_autoptr(FwpOptions) options = fwp_options_new();
    const char *input = find_main_input(files);

    if (!input)
        return;
    for (const GSList *file = files; file; file = file->next) {
        const char *path = g_file_peek_path(file->data);

        if (path && path != input)
            fwp_backend_set_option(&fwp_file_backend, options,
                                   fwp_is_elf_file(path) ? "elf" : fwp_option_with.name, path,
                                   NULL);
    }

    g_autoptr(FwpDocument) document = fwp_document_new_for_input(input, options);

    fwp_window_load(window, document);
}

static void open_file(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *path = g_variant_get_string(parameter, NULL);
    g_autoptr(GFile) file = *path ? g_file_new_for_path(path) : NULL;

    if (file)
        fwp_window_open_files(window, &(GSList){file});
    else
        fwp_choose_files(window, _("Open Recordings or Trace Files"), fwp_window_open_files);
}

static void import_with_elf(gpointer data, const char *path)
{
    FwpWindow *window = data;

    if (!window->document || !fwp_document_input(window->document))
        return;

    g_autoptr(FwpOptions) options = fwp_options_copy(fwp_document_options(window->document));

    fwp_backend_set_option(&fwp_file_backend, options, "elf", path, NULL);

    g_autoptr(FwpDocument) document =
        fwp_document_new_for_input(fwp_document_input(window->document), options);

    fwp_window_load(window, document);
}

static void choose_elf(GSimpleAction *action, GVariant *path, gpointer window)
{
    fwp_window_with_path(window, path, _("Choose the Firmware’s ELF File"),
                         GTK_FILE_CHOOSER_ACTION_OPEN, NULL, import_with_elf);
}

/* The new run stops where the range ends, so it opens beside the old one. */
static void rerun_range(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    FwpWindow *window = data;
    g_autoptr(GError) error = NULL;
    FwpRange range = fwp_view_state_filter(window->state)->range;
    FwpRerun *rerun = fwp_rerun_new(fwp_view_state_snapshot(window->state), range, &error);

    if (!rerun) {
        fwp_window_show_error(window, error);
        return;
    }

    g_autoptr(FwpDocument) document = fwp_document_new_for_rerun(rerun);
    FwpWindow *beside = fwp_window_new(gtk_window_get_application(GTK_WINDOW(window)));

    beside->first_range = range;
    gtk_window_present(GTK_WINDOW(beside));
    fwp_window_start(beside, document);
}

static void run_demo(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FwpOptions) options = fwp_demo_options(&error);

    if (!options) {
        fwp_window_show_error(window, error);
        return;
    }

    g_autoptr(FwpDocument) document =
        fwp_document_new_for_run(fwp_backend_find("sim", NULL), options);

    fwp_document_set_disposable(document);
    fwp_window_load(window, document);
}

static void forget_form(FwpWindow *window)
{
    window->form = NULL;
}

void fwp_window_show_form(FwpWindow *window, GtkWindow *form)
{
    if (window->form)
        gtk_window_destroy(window->form);
    window->form = form;
    g_signal_connect_object(form, "unrealize", G_CALLBACK(forget_form), window, G_CONNECT_SWAPPED);
    g_signal_connect_object(form, "submitted", G_CALLBACK(fwp_window_load), window,
                            G_CONNECT_SWAPPED);
    gtk_window_set_transient_for(form, GTK_WINDOW(window));
    gtk_window_present(form);
}

static void record(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    fwp_window_show_form(window, fwp_record_form_new(NULL));
}

static void show_import_options(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    fwp_window_show_form(window, fwp_record_form_new_for_import(FWP_WINDOW(window)->document));
}

static void close_recording(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    fwp_window_confirm_drop(window, fwp_window_close_document);
}

void fwp_window_add_file_actions(FwpWindow *window)
{
    static const GActionEntry actions[] = {
        {"open", open_file, "s"},
        {"save", save, "s"},
        {"choose-elf", choose_elf, "s"},
        {"demo", run_demo},
        {"rerun", rerun_range},
        {"record", record},
        {"import-options", show_import_options},
        {"close-recording", close_recording},
    };

    g_action_map_add_action_entries(G_ACTION_MAP(window), actions, G_N_ELEMENTS(actions), window);
}
