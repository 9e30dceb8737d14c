/* Turns the DWARF types of one image into FwpTypes. */
#pragma once

#include "program/die.h"
#include "program/types.h"

/* What the types are kept in. */
typedef struct {
    GPtrArray *types; /* frees with fwp_type_free() */
    GStringChunk *strings;
} FwpTypeStore;

typedef struct FwpTypeReader FwpTypeReader;

FwpTypeReader *fwp_type_reader_new(FwpTypeStore store, gboolean is_big_endian);
/* Offers a named type. Other units' declarations of @name lead to the first definition. */
void fwp_type_reader_offer(FwpTypeReader *reader, const char *name, Dwarf_Die *die);
/* The type of a variable. It is whole only after fwp_type_reader_finish(). */
const FwpType *fwp_type_reader_type_of(FwpTypeReader *reader, Dwarf_Die *die);
/* Adds the offered types to @by_name, where they are not there yet, and frees @reader. */
void fwp_type_reader_finish(FwpTypeReader *reader, GHashTable *by_name);

void fwp_type_free(gpointer data);
