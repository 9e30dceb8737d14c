/* Coverage in the forms that other tools read. Only files whose source is at hand are written,
 * under the paths where those were found, since the readers open them. */
#pragma once

#include "coverage/coverage.h"

gboolean fwp_lcov_export(FwpSnapshot *snapshot, const FwpFilter *filter, const char *path,
                         GError **error);
gboolean fwp_cobertura_export(FwpSnapshot *snapshot, const FwpFilter *filter, const char *path,
                              GError **error);
/* What those leave out, or NULL. The caller frees it. */
char *fwp_coverage_report_note(FwpSnapshot *snapshot, const FwpFilter *filter);

/* For the two formats: has @print turn the files to write into text, and saves that. */
gboolean fwp_coverage_report_save(FwpSnapshot *snapshot, const FwpFilter *filter, const char *path,
                                  void (*print)(GString *out, const GPtrArray *files),
                                  GError **error);

/* A count that is above 0 for whatever ran, as the readers expect. */
static inline gint64 fwp_count_of_hit(gint64 count, gboolean is_hit)
{
    return MAX(count, is_hit);
}
