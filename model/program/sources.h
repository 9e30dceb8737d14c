/* Finding the source files that a program names. Any thread may call these; they block on disk. */
#pragma once

#include "program/program.h"

/* Stored in recordings: only add to the end. */
typedef enum {
    FWP_SOURCE_MATCHES, /* nothing says that it differs from what was compiled */
    FWP_SOURCE_CHANGED, /* its lines are not the compiled ones, so it must not be annotated */
} FwpSourceState;

typedef struct {
    char *path; /* where it was found */
    char *text; /* UTF-8 */
    FwpSourceState state;
} FwpSource;

/* Looks for file number @file by @source_maps ("OLD=NEW", may be NULL), by its own path and near
 * its ELF. Gives NULL unless it finds a regular source file, so that an ELF cannot make us read
 * a device or a private key. The caller frees the result. */
FwpSource *fwp_program_find_source(const FwpProgram *program, guint file,
                                   const char *const *source_maps);
void fwp_source_free(FwpSource *source);

/* The shortest "OLD=NEW" that leads from @compiled_path to @real_path, so that locating one file
 * finds its neighbours too. The caller frees it. */
char *fwp_source_map_infer(const char *compiled_path, const char *real_path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpSource, fwp_source_free)
