#include "query.h"

#include "coverage/merge.h"

#include <glib/gi18n.h>

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    g_auto(FwpQuery) query = {0};
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        FWP_VALUE_FLAG("output", 'o', &output, N_("The recording to write"), "RECORDING"),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) inputs =
        fwp_query_parse_inputs(&query, command, entries, arguments, 1, G_MAXUINT, error);
    g_autoptr(FwpMerge) merge = fwp_merge_new();

    if (!inputs)
        return FALSE;
    if (!output || !*output)
        return fwp_command_misused(command, _("name the recording with -o"), error);
    for (guint i = 0; inputs[i]; i++)
        if (!fwp_query_open_alone(&query, inputs[i], error) ||
            !fwp_merge_add(merge, query.snapshot, &query.filter, inputs[i], error))
            return FALSE;
    return fwp_merge_save(merge, output, error);
}

const FwpCommand fwp_merge_command = {
    "merge",
    "INPUT...",
    N_("Join the coverage of runs and test binaries by source line"),
    "  fwprof merge test-*.fwprof -o all.fwprof\n"
    "  fwprof merge unit.info board.fwprof --exclude 'tests/*' -o all.fwprof\n",
    run,
};
