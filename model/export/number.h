/* Numbers for programs to read: plain, and the same in every locale. */
#pragma once

#include "tables/table.h"

/* Times have nine decimals at most and percentages six; other reals read back exactly. */
void fwp_append_number(GString *out, const FwpCell *cell, FwpColumnType type);
