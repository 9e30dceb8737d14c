/* What the parts of the window share: window.c shows the document, window-files.c begins, saves
 * and drops documents, window-again.c records again and compares, and window-export.c writes CSV.
 */
#pragma once

#include "notices.h"
#include "window.h"
#include "workspace.h"

/* The next step, once the open document may be dropped. */
typedef void (*FwpWindowStep)(FwpWindow *window);

struct _FwpWindow {
    AdwApplicationWindow parent;
    AdwWindowTitle *title;
    GtkWidget *record_button, *stop_button, *export_button, *welcome;
    GtkProgressBar *progress;
    FwpNotices *notices;
    AdwToastOverlay *toasts;
    GtkStack *stack;
    FwpWorkspace *workspace;

    FwpViewState *state;
    FwpDocument *document; /* the one that is shown, or NULL */
    FwpDocument *incoming; /* started, but with nothing to show yet */
    FwpDocument *waiting;  /* for the answer to the question */
    FwpDocument *baseline; /* while it is being read */
    GPtrArray *monitors;   /* of the files that the document's firmware came from */
    FwpWindowStep next_step;
    FwpRange first_range; /* to select in the incoming document, unless empty */
    GtkWindow *form;      /* while it is open */
    guint pulse_source, n_writes;
};

void fwp_window_add_file_actions(FwpWindow *window);
void fwp_window_add_export_actions(FwpWindow *window);
void fwp_window_add_again_actions(FwpWindow *window);

/* Call when the document is another one. */
void fwp_window_watch_firmware(FwpWindow *window);
/* Stops and releases one of the window's documents, if it is there. */
void fwp_window_drop(FwpWindow *window, FwpDocument **document);
/* Starts @document with no question. */
void fwp_window_start(FwpWindow *window, FwpDocument *document);
void fwp_window_close_document(FwpWindow *window);
/* Takes @step now, or when the user has saved or discarded the document, or never. */
void fwp_window_confirm_drop(FwpWindow *window, FwpWindowStep step);
/* @files is a list of GFile: inputs for one timeline, and any ELF files for them. */
void fwp_window_open_files(gpointer window, const GSList *files);
void fwp_window_show_form(FwpWindow *window, GtkWindow *form);

void fwp_window_show_error(FwpWindow *window, const GError *error);
/* A write keeps the program alive from its beginning to its end, where it is reported. */
void fwp_window_begin_write(FwpWindow *window);
void fwp_window_end_write(FwpWindow *window, const char *success, const GError *error);

/* Calls @chosen with an action's path parameter or, if that is empty, with the user's choice.
 * With a @suffix it suggests a file named after the document. */
void fwp_window_with_path(FwpWindow *window, GVariant *parameter, const char *title,
                          GtkFileChooserAction action, const char *suffix,
                          void (*chosen)(gpointer window, const char *path));
