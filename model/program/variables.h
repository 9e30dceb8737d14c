/* The firmware's variables, found by their source names. Any thread may call these. */
#pragma once

#include "program/program.h"

typedef enum {
    FWP_ENCODING_UNSIGNED,
    FWP_ENCODING_SIGNED,
    FWP_ENCODING_FLOAT,
} FwpEncoding;

/* One number in the target's memory. */
typedef struct {
    char *name;
    guint64 address;
    guint size;                 /* bytes to read at @address: 1 to 8 */
    guint bit_offset, bit_size; /* of a bit field, from the lowest bit of those bytes; else 0 */
    FwpEncoding encoding;
    gboolean is_big_endian;
    GVariant *labels; /* a{xs}: an enum's names by value, or NULL */
} FwpVariable;

/* Finds "rpm", "motor.pid.gain", "buffer[3]" or "Queue<int>::depth"; a static as "pid.c:count" or
 * "pid_step::count"; a register of its device as "TIM2.CNT" or "TIM2.CR1.DIR"; and any memory as
 * "0x20000010:u16". With no DWARF a symbol is unsigned and of its own size. The caller frees the
 * result. */
FwpVariable *fwp_program_find_variable(const FwpProgram *program, const char *expression,
                                       GError **error);
/* The same for a probe, which refuses a register that a read would disturb. */
FwpVariable *fwp_program_find_polled_variable(const FwpProgram *program, const char *expression,
                                              GError **error);
void fwp_variable_free(FwpVariable *variable);

/* The reading in the @variable->size bytes at @bytes: sign-extended, or the bits of a double. */
guint64 fwp_variable_decode(const FwpVariable *variable, const guint8 *bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpVariable, fwp_variable_free)
