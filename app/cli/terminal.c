#include "terminal.h"

#include "base/output.h"
#include "base/text.h"

#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdio.h>

#define PROGRESS_INTERVAL_MS 250
#define PATIENCE_SECONDS 2
#define CLEAR_LINE "\r\033[K"

typedef struct {
    FwpRecorder *recorder;
    GCancellable *cancellable;
    GMainLoop *loop;
    GTimer *timer;
    double stopped_at; /* by the timer */
    gboolean succeeded;
    GError **error;

    GMutex lock; /* over the rest, and the terminal */
    double fraction;
    gboolean shows_progress;
    gboolean console_is_mid_line;
} Job;

void fwp_terminal_say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *printable = fwp_text_printable(message);

    fprintf(stderr, "fwprof: %s\n", printable);
}

GOutputStream *fwp_terminal_output(void)
{
    return g_unix_output_stream_new(STDOUT_FILENO, FALSE);
}

gboolean fwp_terminal_print(const FwpPrinter *printer, const FwpTable *table, const GArray *order,
                            GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GOutputStream) output = fwp_terminal_output();

    printer->print(text, table, order, TRUE, TRUE);
    return fwp_output_drain(output, text, error);
}

static void clear_progress(Job *job)
{
    if (job->shows_progress)
        fputs(CLEAR_LINE, stderr);
    job->shows_progress = FALSE;
}

static gboolean show_progress(gpointer data)
{
    Job *job = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);

    if (job->console_is_mid_line || !isatty(STDERR_FILENO))
        return G_SOURCE_CONTINUE;
    fputs(CLEAR_LINE, stderr);
    if (job->fraction >= 0)
        fprintf(stderr, _("%.0f %% done; Ctrl-C stops"), job->fraction * 100);
    else
        fprintf(stderr, _("Running for %.0f s; Ctrl-C stops"), g_timer_elapsed(job->timer, NULL));
    job->shows_progress = TRUE;
    return G_SOURCE_CONTINUE;
}

static void on_progress(gpointer data, double fraction)
{
    Job *job = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);

    job->fraction = fraction;
}

/* A file or a pipe gets the firmware's bytes as they are; a terminal would obey them. */
static void write_console(const char *bytes, gsize size)
{
    static guchar previous;

    if (!isatty(STDOUT_FILENO)) {
        fwrite(bytes, 1, size, stdout);
        return;
    }
    for (const guchar *at = (const guchar *)bytes; size--; previous = *at++) {
        gboolean is_c1_control = previous == 0xc2 && *at < 0xa0;

        if (is_c1_control || (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\r' && *at != '\t'))
            printf("\\x%02x", *at);
        else
            putchar(*at);
    }
}

static void on_console(gpointer data, const char *bytes, gsize size)
{
    Job *job = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);

    if (!size)
        return;
    clear_progress(job);
    write_console(bytes, size);
    job->console_is_mid_line = bytes[size - 1] != '\n';
    if (!job->console_is_mid_line)
        fflush(stdout);
}

static gboolean flush_console(gpointer data)
{
    fflush(stdout);
    return G_SOURCE_CONTINUE;
}

static void on_warning(gpointer data, const char *message)
{
    Job *job = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&job->lock);

    clear_progress(job);
    fwp_terminal_say(_("warning: %s"), message);
}

/* timeout(1) sends its signal twice, so only a later one means that the run will not stop. */
static gboolean on_signal(gpointer data)
{
    Job *job = data;
    double now = g_timer_elapsed(job->timer, NULL);

    if (!g_cancellable_is_cancelled(job->cancellable))
        job->stopped_at = now;
    else if (now - job->stopped_at > PATIENCE_SECONDS)
        _exit(EXIT_FAILURE);
    g_cancellable_cancel(job->cancellable);
    return G_SOURCE_CONTINUE;
}

static gboolean quit(gpointer loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_REMOVE;
}

static gpointer run_job(gpointer data)
{
    Job *job = data;

    job->succeeded =
        fwp_recorder_run(job->recorder, &(FwpObserver){on_progress, on_console, on_warning, job},
                         job->cancellable, job->error);
    g_idle_add(quit, job->loop);
    return NULL;
}

gboolean fwp_terminal_run(FwpRecorder *recorder, gboolean *interrupted, GError **error)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_autoptr(GTimer) timer = g_timer_new();
    Job job = {recorder, cancellable, loop, timer, .error = error, .fraction = -1};

    g_unix_signal_add(SIGINT, on_signal, &job);
    g_unix_signal_add(SIGTERM, on_signal, &job);
    g_unix_signal_add(SIGHUP, on_signal, &job);
    g_timeout_add(PROGRESS_INTERVAL_MS, flush_console, &job);
    g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, &job);

    GThread *thread = g_thread_new("backend", run_job, &job);

    g_main_loop_run(loop);
    g_thread_join(thread);
    while (g_source_remove_by_user_data(&job))
        continue;
    clear_progress(&job);
    fflush(stdout);
    *interrupted = g_cancellable_is_cancelled(cancellable);
    return job.succeeded;
}
