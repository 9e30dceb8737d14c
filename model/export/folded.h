/* Folded stacks, for flame graph tools: a line for each call path that has time of its own. */
#pragma once

#include "tables/table.h"

gboolean fwp_folded_export(FwpSnapshot *snapshot, const FwpFilter *filter, const char *path,
                           GError **error);
