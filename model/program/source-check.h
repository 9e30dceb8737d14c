/* Whether a source file still has the lines that were compiled. Any thread may call this. */
#pragma once

#include "program/program.h"

/* Whether @text could be a version of the file at all. */
gboolean fwp_source_resembles(const FwpProgram *program, guint file, const char *text);

/* @bytes is the file as it is on disk, and @text the same in UTF-8. */
gboolean fwp_source_matches(const FwpProgram *program, guint file, GBytes *bytes, const char *text);
