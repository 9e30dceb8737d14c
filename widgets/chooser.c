#include "chooser.h"

typedef struct {
    GtkWidget *widget;
    FwpChosen chosen;
} Question;

static void on_response(GtkNativeDialog *dialog, int response, Question *question)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                : NULL;

    if (file && g_file_peek_path(file) && gtk_widget_get_realized(question->widget))
        question->chosen(question->widget, g_file_peek_path(file));
    g_object_unref(question->widget);
    g_object_unref(dialog);
    g_free(question);
}

void fwp_choose_path(GtkWidget *widget, const char *title, GtkFileChooserAction action,
                     const char *suggested_name, FwpChosen chosen)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, GTK_WINDOW(gtk_widget_get_root(widget)), action, NULL, NULL);
    Question question = {g_object_ref(widget), chosen};

    if (suggested_name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), suggested_name);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response),
                     g_memdup2(&question, sizeof question));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
