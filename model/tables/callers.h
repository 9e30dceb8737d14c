/* Who calls the filter's function, and whom it calls. It needs a function, so it is not in the
 * registry. */
#pragma once

#include "tables/table.h"

extern const FwpTableType fwp_callers_table;
