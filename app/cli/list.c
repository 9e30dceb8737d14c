#include "command.h"
#include "terminal.h"

#include "export/export.h"
#include "export/printer.h"
#include "file/format.h"
#include "probe/dap-usb.h"
#include "sim/target/target.h"
#include "tables/builder.h"

#include <glib/gi18n.h>

enum {
    ID,
    USE,
    SUMMARY,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [ID] = {"id", N_("Id"), FWP_COLUMN_TEXT},
    [USE] = {"use", N_("Use"), FWP_COLUMN_TEXT},
    [SUMMARY] = {"summary", N_("Summary"), FWP_COLUMN_TEXT},
};

static const FwpTableType list_table = {"list", .columns = columns, .n_columns = N_COLUMNS};

static void add_item(FwpTable *table, const char *id, const char *use, const char *summary)
{
    fwp_table_add_row(table, 0, 0);
    fwp_table_set_text(table, ID, id);
    fwp_table_set_text(table, USE, use);
    fwp_table_set_text(table, SUMMARY, summary);
}

static void list_backends(FwpTable *table)
{
    for (const FwpBackend *const *backend = fwp_backends; *backend; backend++)
        add_item(table, (*backend)->id, NULL, _((*backend)->summary));
}

static void list_probes(FwpTable *table)
{
    g_autoptr(GPtrArray) probes = fwp_dap_list_probes();

    for (guint i = 0; i < probes->len; i++) {
        const FwpProbeInfo *probe = probes->pdata[i];

        add_item(table, probe->serial, probe->is_version_1 ? "openocd" : "cmsis-dap",
                 probe->problem ? probe->problem : probe->name);
    }
}

static void list_formats(FwpTable *table)
{
    for (const FwpFormat *const *format = fwp_formats; *format; format++)
        add_item(table, (*format)->id, "input", _((*format)->summary));
    for (const FwpExport *export = fwp_exports; export->id; export ++)
        add_item(table, export->id, "export", _(export->summary));
}

static void list_tables(FwpTable *table)
{
    for (const FwpTableType *const *type = fwp_table_types; *type; type++)
        add_item(table, (*type)->id, NULL, _((*type)->summary));
}

static void list_targets(FwpTable *table)
{
    g_auto(GStrv) names = fwp_target_list();

    for (char **name = names; *name; name++) {
        g_autoptr(FwpTarget) target = fwp_target_read(*name, NULL, NULL);

        if (target)
            add_item(table, *name, NULL, target->summary);
    }
}

static const struct {
    const char *name;
    void (*fill)(FwpTable *table);
} lists[] = {
    {"backends", list_backends},
    {"probes", list_probes},
    {"formats", list_formats},
    {"tables", list_tables},
    {"targets", list_targets},
};

static gboolean print_list(void (*fill)(FwpTable *table), const char *format, GError **error)
{
    const FwpPrinter *printer = fwp_printer_find(format, error);
    g_autoptr(FwpTable) table = fwp_table_new(&list_table);

    if (!printer)
        return FALSE;
    fill(table);
    return fwp_terminal_print(printer, table, NULL, error);
}

static gboolean run(const FwpCommand *command, GStrv arguments, GError **error)
{
    g_autofree char *format = NULL;
    const GOptionEntry entries[] = {
        FWP_VALUE_FLAG("format", 0, &format, N_("text (the default), csv, json or markdown"),
                       "FORMAT"),
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) parser = fwp_command_parser(command, entries, NULL, NULL);
    g_auto(GStrv) words = fwp_command_parse(command, parser, arguments, 1, 1, error);

    if (!words)
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
        if (g_str_equal(lists[i].name, words[0]))
            return print_list(lists[i].fill, format ? format : "text", error);

    g_autofree char *cause = g_strdup_printf(_("there is no list of “%s”"), words[0]);

    return fwp_command_misused(command, cause, error);
}

const FwpCommand fwp_list_command = {
    "list",
    "backends|probes|targets|formats|tables",
    N_("Show what there is to choose from"),
    "  fwprof list tables\n"
    "  fwprof list formats --format csv\n",
    run,
};
