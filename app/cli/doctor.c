#include "command.h"

#include "base/error.h"
#include "base/text.h"
#include "probe/doctor.h"
#include "probe/probe.h"

#include <glib/gi18n.h>
#include <stdio.h>

static void print_finding(gpointer data, FwpFindingKind kind, const char *text)
{
    static const char *const labels[] = {N_("ok"), N_("note"), N_("problem")};
    g_autofree char *line = fwp_text_printable(text);
    char **first_problem = data;

    printf("%-8s %s\n", _(labels[kind]), line);
    fflush(stdout);
    if (kind == FWP_FINDING_PROBLEM && !*first_problem)
        *first_problem = g_strdup(text);
}

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    const GOptionEntry entries[] = {G_OPTION_ENTRY_NULL};
    g_autoptr(FwpOptions) options = fwp_options_new();
    g_autoptr(GOptionContext) parser =
        fwp_command_parser(command, entries, &fwp_probe_connection, options);
    g_auto(GStrv) words = fwp_command_parse(command, parser, arguments, 0, 0, error);
    g_autofree char *problem = NULL;

    return words && fwp_doctor_examine(options, print_finding, &problem, error) &&
           (!problem || fwp_fail(error, FWP_ERROR_FAILED, "%s", problem));
}

const FwpCommand fwp_doctor_command = {
    "doctor",
    "",
    N_("Find what is wrong with the probe, the target or the set-up"),
    "  fwprof doctor --elf firmware.elf\n"
    "  fwprof doctor --config interface/stlink-dap.cfg --config target/stm32f4x.cfg\n",
    run,
};
