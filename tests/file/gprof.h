/* gprof as an oracle. */
#pragma once

#include "support.h"

/* Checks each line of gprof's flat profile against @functions, and gives the sum of them. @rate
 * makes samples of gprof's unit; with 0, only the percentages are compared. */
gint64 compare_with_gprof(const char *gprof, const char *elf, const char *gmon,
                          const Csv *functions, double rate);
