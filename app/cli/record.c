#include "command.h"
#include "terminal.h"

#include <glib/gi18n.h>
#include <signal.h>

static gboolean run_backend(const FwpBackend *backend, const FwpOptions *options, const char *path,
                            GError **error)
{
    gboolean is_discarded = g_str_equal(path, "/dev/null");
    g_autoptr(FwpRecorder) recorder =
        fwp_recorder_new(backend, options, is_discarded ? NULL : path, error);
    gboolean interrupted = FALSE;

    /* A reader of the console that goes away is no reason to lose the recording. */
    signal(SIGPIPE, SIG_IGN);
    return recorder && fwp_terminal_run(recorder, &interrupted, error);
}

static char *describe_backends(const FwpCommand *command)
{
    GString *text = g_string_new(_(command->summary));

    g_string_append_printf(
        text, "\n\n%s", _("Backends (\"fwprof record BACKEND --help\" shows the options of one):"));
    for (const FwpBackend *const *backend = fwp_backends; *backend; backend++)
        g_string_append_printf(text, "\n  %-10s %s", (*backend)->id, _((*backend)->summary));
    return g_string_free(text, FALSE);
}

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    gboolean names_backend = arguments[0] && arguments[0][0] != '-';
    const FwpBackend *backend = names_backend ? fwp_backend_find(arguments[0], error) : NULL;
    g_autoptr(FwpOptions) options = fwp_options_new();
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        FWP_VALUE_FLAG("output", 'o', &output, N_("The recording to write"), "RECORDING"),
        G_OPTION_ENTRY_NULL,
    };

    if (names_backend && !backend)
        return FALSE;

    g_autoptr(GOptionContext) parser = fwp_command_parser(command, entries, backend, options);
    g_autofree char *summary = backend ? g_strdup(_(backend->summary)) : describe_backends(command);

    g_option_context_set_summary(parser, summary);
    g_option_context_set_ignore_unknown_options(parser, !backend);

    g_auto(GStrv) words =
        fwp_command_parse(command, parser, arguments, 0, backend ? 1 : G_MAXUINT, error);

    if (!words)
        return FALSE;
    if (!backend)
        return fwp_command_misused(command, _("name a backend first, such as sim"), error);
    if (!output || !*output)
        return fwp_command_misused(command, _("name the recording with -o"), error);
    return run_backend(backend, options, output, error);
}

const FwpCommand fwp_record_command = {
    "record",
    "BACKEND -o RECORDING",
    N_("Record a profile"),
    "  fwprof record sim --elf firmware.elf -o run.fwprof\n"
    "  fwprof record sim --elf firmware.elf --duration 2s --watch rpm -o run.fwprof\n",
    run,
};
