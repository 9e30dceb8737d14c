/* The profile folded by source line. */
#pragma once

#include "tables/profile.h"

typedef struct {
    guint file, line;
    const FwpFunction *function; /* the one that the line is written in, or NULL */
    gint64 count; /* the most that any of its instructions ran, summed over its copies */
    gint64 self;
    gboolean is_hit;
    gboolean is_partial; /* some instruction never ran, or some condition went only one way */
    guint branches, branches_hit; /* two for each conditional branch */
} FwpLineCoverage;

/* An array of FwpLineCoverage: every line with code, by file number and line. @hit_functions, if
 * given, has room for every function, and is set for those that ran, inlined or not. */
GArray *fwp_coverage_lines(const FwpProfile *profile, const FwpFilter *filter,
                           gboolean *hit_functions);
