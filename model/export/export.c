#include "export/export.h"

#include "base/error.h"
#include "export/coverage-report.h"
#include "export/csv.h"
#include "export/folded.h"
#include "export/gmon.h"
#include "export/inputs.h"
#include "export/readprofile.h"

#include <glib/gi18n.h>

const FwpExport fwp_exports[] = {
    {"csv", N_("A folder with every table"), fwp_csv_export},
    {"lcov", N_("Coverage for genhtml and coverage services"), fwp_lcov_export,
     fwp_coverage_report_note},
    {"cobertura", N_("Coverage as XML, for CI systems"), fwp_cobertura_export,
     fwp_coverage_report_note},
    {"folded", N_("Call stacks for flame graph tools"), fwp_folded_export},
    {"gmon", N_("A histogram and call counts for gprof"), fwp_gmon_export},
    {"readprofile", N_("A table for readprofile"), fwp_readprofile_export},
    {"inputs", N_("A folder with the firmware, target and input of a run"), fwp_inputs_export},
    {NULL},
};

const FwpExport *fwp_export_find(const char *id, GError **error)
{
    for (const FwpExport *format = fwp_exports; format->id; format++)
        if (g_str_equal(format->id, id))
            return format;
    fwp_fail(error, FWP_ERROR_USAGE,
             _("there is no export format “%s”; “fwprof list formats” shows them"), id);
    return NULL;
}
