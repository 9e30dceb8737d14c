/* The firmware's variables and their types, as a tree that can have cycles through pointers.
 *
 * It is read from DWARF on the first call. It is immutable and belongs to the program, and any
 * thread may call these. Typedefs and qualifiers are seen through. */
#pragma once

#include "program/variables.h"

typedef enum {
    FWP_TYPE_OPAQUE, /* void, a function, or a type that is declared and never defined */
    FWP_TYPE_NUMBER, /* an integer, an enum, a bool or a float */
    FWP_TYPE_POINTER,
    FWP_TYPE_ARRAY,
    FWP_TYPE_RECORD, /* a struct, a class or a union */
} FwpTypeKind;

typedef struct FwpType FwpType;

typedef struct {
    const char *name;
    const FwpType *type;
    guint64 offset; /* in bytes, from the start of the record */
    /* A bit field begins @first_bit bits into the byte at @offset, counted from its lowest bit on
     * a little-endian machine and from its highest on a big-endian one. Else both are 0. */
    guint first_bit, bit_size;
} FwpMember;

struct FwpType {
    FwpTypeKind kind;
    const char *name; /* as in the source, for showing */
    guint64 size;
    FwpEncoding encoding; /* of a number */
    guint n_members;
    GVariant *labels;      /* a{xs}: an enum's names by value, or NULL */
    const FwpType *target; /* what a pointer points to, or an array's element */
    guint64 length;        /* of an array; 0 if it is not fixed */
    /* Those of base classes and of anonymous members are listed as the record's own. */
    const FwpMember *members;
};

/* A variable with a fixed address, or a part of one. */
typedef struct {
    const char *name; /* "rpm", "Queue<int>::depth", or "pid_step::calls" inside a function */
    const char *file; /* the unit that defines it, or NULL */
    const FwpType *type;
    guint64 address;
    guint first_bit, bit_size; /* as in a member */
    gboolean is_big_endian;
} FwpObject;

/* Every variable that DWARF describes, sorted by name. */
const FwpObject *fwp_program_objects(const FwpProgram *program, guint *n_objects);

/* Like fwp_program_find_variable(), but for any type. @object is named after the whole variable. */
gboolean fwp_program_find_object(const FwpProgram *program, const char *expression,
                                 FwpObject *object, GError **error);

/* Fails unless @object is one number. The caller frees the result. */
FwpVariable *fwp_object_to_variable(const FwpObject *object, const char *name, GError **error);

/* By a typedef's name or a tag, with no "struct". These give NULL for none. */
const FwpType *fwp_program_find_type(const FwpProgram *program, const char *name);
const FwpMember *fwp_type_find_member(const FwpType *type, const char *name);
