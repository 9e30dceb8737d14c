/* gprof's tagged gmon.out: the profile by address, and the calls by call site. */
#pragma once

#include "tables/table.h"

gboolean fwp_gmon_export(FwpSnapshot *snapshot, const FwpFilter *filter, const char *path,
                         GError **error);
