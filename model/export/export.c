#include "export/export.h"

#include "base/error.h"
#include "export/csv.h"

#include <glib/gi18n.h>

const FwpExport fwp_exports[] = {
    {"csv", N_("A folder with every table"), fwp_csv_export},
    {NULL},
};

const FwpExport *fwp_export_find(const char *id, GError **error)
{
    for (const FwpExport *export = fwp_exports; export->id; export ++)
        if (g_str_equal(export->id, id))
            return export;
    fwp_fail(error, FWP_ERROR_USAGE,
             _("there is no export format “%s”; “fwprof list formats” shows them"), id);
    return NULL;
}
