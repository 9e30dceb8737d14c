/* A table of one row, for comparing: the time that was neither idle, asleep nor halted. */
#pragma once

#include "tables/table.h"

extern const FwpTableType fwp_busy_table;
