/* Coverage that has no addresses is kept in a recording in place of a program, as an image. */
#pragma once

#include "coverage/coverage.h"

/* @path names where it came from. The caller frees the image. */
FwpImage *fwp_coverage_to_image(const FwpCoverage *coverage, const char *path);

/* Whether @program holds any. */
gboolean fwp_coverage_is_stored(const FwpProgram *program);
/* Adds what @program holds of its file number @only_file, or of all for FWP_NO_INDEX. */
void fwp_coverage_load(FwpCoverage *coverage, const FwpProgram *program, guint only_file);
