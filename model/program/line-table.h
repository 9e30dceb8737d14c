/* One unit's line table in .debug_line. */
#pragma once

#include "program/elf-file.h"

typedef struct {
    FwpCursor lines, strings, line_strings;
} FwpLineSections;

typedef struct FwpLineTable FwpLineTable;

FwpLineSections fwp_line_sections(const FwpElfFile *file);

/* NULL if the header is damaged. The table points into @sections and @compile_folder, which may
 * be NULL. */
FwpLineTable *fwp_line_table_open(const FwpLineSections *sections, guint64 offset,
                                  const char *compile_folder);
void fwp_line_table_free(FwpLineTable *table);

guint fwp_line_table_n_files(const FwpLineTable *table);
/* The whole path of a file, which the caller frees, or NULL. Its @md5 can be NULL too. */
char *fwp_line_table_path(const FwpLineTable *table, guint file, const guint8 **md5);

/* Appends the next sequence to @spans as ranges of the table's own file numbers and lines, and
 * gives where it starts and ends. FALSE when there are no more. */
gboolean fwp_line_table_next_sequence(FwpLineTable *table, GArray *spans, guint64 *address,
                                      guint64 *end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpLineTable, fwp_line_table_free)
