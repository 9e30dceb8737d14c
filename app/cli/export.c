#include "query.h"
#include "terminal.h"

#include "base/error.h"
#include "base/output.h"
#include "export/export.h"
#include "inputs.h"

#include <glib/gi18n.h>

/* An input would be lost, since no export holds all that it does. */
static gboolean check_output(const FwpQuery *query, const char *output, GError **error)
{
    const GPtrArray *images = fwp_program_images(fwp_snapshot_program(query->snapshot));
    gboolean is_input = fwp_is_same_file(output, query->input);

    for (const char *const *more = fwp_options_list(query->options, fwp_option_with.name); *more;
         more++)
        is_input |= fwp_is_same_file(output, *more);
    for (guint i = 0; i < images->len; i++)
        is_input |= ((FwpImage *)images->pdata[i])->kind != FWP_IMAGE_COVERAGE &&
                    fwp_is_same_file(output, ((FwpImage *)images->pdata[i])->path);
    return !is_input || g_file_test(output, G_FILE_TEST_IS_DIR) ||
           fwp_fail(error, FWP_ERROR_FAILED,
                    _("%s is an input or its firmware; name another output"), output);
}

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    g_auto(FwpQuery) query = {0};
    g_autofree char *format = NULL;
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {
        FWP_VALUE_FLAG("format", 0, &format, N_("One of \"fwprof list formats\""), "FORMAT"),
        FWP_VALUE_FLAG("output", 'o', &output, N_("The file or folder to write"), "PATH"),
        G_OPTION_ENTRY_NULL,
    };

    if (!fwp_query_parse(&query, command, entries, arguments, error))
        return FALSE;
    if (!format)
        return fwp_command_misused(command, _("choose a format with --format"), error);
    if (!output || !*output)
        return fwp_command_misused(command, _("name the output with -o"), error);

    const FwpExport *exporter = fwp_export_find(format, error);

    if (!exporter || !fwp_query_open(&query, error) || !check_output(&query, output, error) ||
        !exporter->write(query.snapshot, &query.filter, output, error))
        return FALSE;

    g_autofree char *note = exporter->note ? exporter->note(query.snapshot, &query.filter) : NULL;

    if (note)
        fwp_terminal_say("%s", note);
    return TRUE;
}

const FwpCommand fwp_export_command = {
    "export",
    "INPUT",
    N_("Write a recording or a trace file in another format"),
    "  fwprof export run.fwprof --format csv -o tables\n"
    "  fwprof export run.fwprof --format csv --thread SysTick -o systick\n"
    "  fwprof export run.fwprof --format lcov --exclude 'vendor/*' -o coverage.info\n",
    run,
};
