#include "query.h"
#include "terminal.h"

#include "sim/rerun.h"
#include "sim/sim.h"

#include <glib/gi18n.h>

static gboolean is_same_file(const char *one, const char *other)
{
    g_autofree char *real_one = realpath(one, NULL);
    g_autofree char *real_other = realpath(other, NULL);

    return real_one && g_strcmp0(real_one, real_other) == 0;
}

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    g_auto(FwpQuery) query = {0};
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        FWP_VALUE_FLAG("output", 'o', &output, N_("The recording to write"), "RECORDING"),
        G_OPTION_ENTRY_NULL,
    };

    if (!fwp_query_parse(&query, command, entries, arguments, error))
        return FALSE;
    if (!output || !*output || is_same_file(output, query.input))
        return fwp_command_misused(command, _("name a new recording with -o"), error);
    if (!fwp_query_open(&query, error))
        return FALSE;

    g_autoptr(FwpRerun) rerun = fwp_rerun_new(query.snapshot, query.filter.range, error);
    g_autoptr(FwpRecorder) recorder =
        rerun ? fwp_recorder_new(&fwp_sim_backend, rerun->options, output, error) : NULL;
    gboolean interrupted = FALSE;

    return recorder && fwp_terminal_run(recorder, &interrupted, error);
}

const FwpCommand fwp_rerun_command = {
    "rerun",
    "INPUT -o RECORDING",
    N_("Simulate a recording again, and keep every instruction in a range"),
    "  fwprof rerun run.fwprof --from 200ms --to 201ms -o detail.fwprof\n"
    "  fwprof report detail.fwprof --table trace --from 200ms\n",
    run,
};
