/* An image of kind FWP_IMAGE_COVERAGE is a serialised GVariant. The program takes its files and
 * functions from it, and model/coverage the counts. */
#pragma once

#include <glib.h>

/* name, line, calls, self, hit, linked */
#define FWP_COVERAGE_FUNCTION "(suxxbb)"
/* function, line, instructions, ways, count, self, hit, linked, has a block that never ran */
#define FWP_COVERAGE_LINE "(suuuxxbbb)"
/* path, functions, lines, each line's counts in turn */
#define FWP_COVERAGE_FILE "(sa" FWP_COVERAGE_FUNCTION "a" FWP_COVERAGE_LINE "ax)"
/* files, unit, total, quality, whether everything was counted */
#define FWP_COVERAGE_IMAGE "(a" FWP_COVERAGE_FILE "sxub)"

/* The caller owns the reference. */
GVariant *fwp_coverage_image_open(GBytes *bytes);
