#include "query.h"
#include "terminal.h"

#include "export/printer.h"

#include <glib/gi18n.h>

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    g_auto(FwpQuery) query = {0};
    g_autofree char *table = NULL;
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        FWP_VALUE_FLAG("table", 0, &table,
                       N_("One of \"fwprof list tables\"; functions by default"), "ID"),
        FWP_VALUE_FLAG("format", 0, &format, N_("text (the default), csv, json or markdown"),
                       "FORMAT"),
        G_OPTION_ENTRY_NULL,
    };

    if (!fwp_query_parse(&query, command, entries, arguments, error))
        return FALSE;

    const FwpTableType *type = fwp_table_type_find(table ? table : "functions", error);
    const FwpPrinter *printer = type ? fwp_printer_find(format ? format : "text", error) : NULL;
    g_autoptr(GOutputStream) output = fwp_terminal_output();

    return printer && fwp_query_open(&query, error) &&
           fwp_printer_write(printer, type, query.snapshot, &query.filter, output, error);
}

const FwpCommand fwp_report_command = {
    "report",
    "INPUT",
    N_("Print a table from a recording or a trace file"),
    "  fwprof report run.fwprof\n"
    "  fwprof report run.fwprof --table lines --from 200ms --to 350ms --format csv\n"
    "  fwprof report capture.swo --elf firmware.elf --clock 72MHz --table threads\n"
    "  fwprof report core0.svdat core1.svdat --offset 2=40us --table trace\n",
    run,
};
