/* What the two halves of reading DWARF share: first the functions, then the lines.
 *
 * Both must leave out what the linker dropped. Its debug data stays in the file, moved to address
 * 0 or outside every section. Address 0 can hold live code too, so there the symbol table says
 * which function is the real one, and that function says which lines are. */
#pragma once

#include "program/die.h"
#include "program/line-table.h"
#include "program/loader.h"

typedef struct {
    FwpLineTable *table; /* or NULL */
    GArray *files;       /* the program's number for each of the table's files, plus one */
    gboolean has_dead_function;
} FwpUnit;

typedef struct {
    FwpLoader *loader;
    const FwpElfFile *file;
    FwpLineSections sections;
    GHashTable *units;     /* by Dwarf_CU */
    GPtrArray *code_units; /* those that can have lines, in order */
    FwpUnit *unit_at_zero; /* the one whose function really is at address 0, or NULL */
    guint line_at_zero;    /* where that function is declared */
    guint64 end_at_zero;
    gboolean is_damaged;
} FwpDwarfReader;

FwpUnit *fwp_dwarf_unit(FwpDwarfReader *reader, Dwarf_CU *cu);
/* The program's number for one of @unit's files, or FWP_NO_INDEX. */
guint fwp_dwarf_file(FwpDwarfReader *reader, FwpUnit *unit, guint64 number);

void fwp_dwarf_read_scopes(FwpDwarfReader *reader);
