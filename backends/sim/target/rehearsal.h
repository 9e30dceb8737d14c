/* Tries out what a CPU would do next, on a copy that leaves the real one alone. */
#pragma once

#include "sim/machine.h"

typedef struct FwpRehearsal FwpRehearsal;

typedef struct {
    guint32 address, value;
    guint32 pc;        /* that read it first */
    guint32 described; /* the bits of a register that rules account for */
    gboolean is_register;
} FwpLoopInput;

/* A short loop that comes back to the state in which it began, and so goes on until something
 * else changes one of its inputs. */
typedef struct {
    GArray *inputs;      /* FwpLoopInput: the words of RAM and registers that it depends on */
    gboolean has_effect; /* it writes something other than its stack */
} FwpLoop;

/* NULL if the host has no room for it. */
FwpRehearsal *fwp_rehearsal_new(FwpSimMachine *machine, const FwpProgram *program);
void fwp_rehearsal_free(FwpRehearsal *rehearsal);

/* The loop that the machine is in, or NULL. It lasts until the next call. */
const FwpLoop *fwp_rehearsal_find_loop(FwpRehearsal *rehearsal);
/* Looks for the bits to flip in one of that loop's inputs to make it go another way; or 0. */
guint32 fwp_rehearsal_find_way_out(FwpRehearsal *rehearsal, const FwpLoopInput *input);
