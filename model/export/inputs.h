/* The files that a recording was made from, each at its own path under one folder. */
#pragma once

#include "export/export.h"

gboolean fwp_inputs_export(FwpSnapshot *snapshot, const FwpFilter *filter, const char *folder,
                           GError **error);
