#include "command.h"
#include "terminal.h"

#include "base/config.h"
#include "base/error.h"
#include "base/install.h"

#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

enum {
    STATUS_DONE,
    STATUS_FAILED,
    STATUS_USAGE,
    STATUS_LIMIT,
    STATUS_FIRMWARE
};

static const FwpCommand *const commands[] = {
    &fwp_record_command, &fwp_report_command, &fwp_export_command, &fwp_compare_command,
    &fwp_check_command,  &fwp_merge_command,  &fwp_rerun_command,  &fwp_open_command,
    &fwp_demo_command,   &fwp_list_command,   &fwp_doctor_command,
};

static void print_help(FILE *stream)
{
    fprintf(stream, "%s\n\n%s\n\n%s\n", _("Usage: fwprof COMMAND [OPTION...]"),
            _("A profiler for embedded firmware."), _("Commands:"));
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-8s %s\n", commands[i]->name, _(commands[i]->summary));
    fprintf(stream, "\n%s\n", _("Examples:"));
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "%.*s\n", (int)strcspn(commands[i]->examples, "\n"), commands[i]->examples);
    fprintf(stream, "\n%s\n", _("\"fwprof COMMAND --help\" shows a command's options."));
}

static gboolean dispatch(char **arguments, GError **error)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};

    if (g_strv_contains(help_words, arguments[0])) {
        if (arguments[1] && !g_strv_contains(help_words, arguments[1]))
            return dispatch((char *[]){arguments[1], "--help", NULL}, error);
        print_help(stdout);
        return TRUE;
    }
    if (g_str_equal(arguments[0], "--version")) {
        puts("fwprof " FWP_VERSION);
        return TRUE;
    }
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, arguments[0]))
            return commands[i]->run(commands[i], arguments + 1, error);
    return fwp_fail(error, FWP_ERROR_USAGE, _("there is no command “%s”; see “fwprof --help”"),
                    arguments[0]);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    fwp_install_init_locale();
    /* A file-size limit should be an error that names the file, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);

    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (dispatch(argv + 1, &error))
        return STATUS_DONE;

    fwp_terminal_say("%s", error->message);
    if (g_error_matches(error, FWP_ERROR, FWP_ERROR_USAGE))
        return STATUS_USAGE;
    if (g_error_matches(error, FWP_ERROR, FWP_ERROR_LIMIT))
        return STATUS_LIMIT;
    return g_error_matches(error, FWP_ERROR, FWP_ERROR_FIRMWARE) ? STATUS_FIRMWARE : STATUS_FAILED;
}
