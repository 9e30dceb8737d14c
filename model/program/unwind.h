/* Call stacks of a halted core, from the firmware's .debug_frame or .eh_frame. For Cortex-M, where
 * a stack goes on through exception frames, and for RISC-V. One thread at a time uses an unwinder.
 */
#pragma once

#include "program/program.h"
#include "program/reader.h"

typedef struct FwpUnwinder FwpUnwinder;

typedef struct {
    guint64 general[32]; /* r0 to r14, or x0 to x31 */
    guint64 pc;
    /* Cortex-M only. */
    guint32 xpsr, process_stack_pointer;
} FwpRegisters;

typedef struct {
    /* The PC where the code was halted or interrupted, else an address inside its call. */
    guint64 address;
    guint64 function; /* where that code's body starts, or @address outside any */
    guint exception;  /* whose handler this runs under; 0 in thread mode */
} FwpStackEntry;

/* @program outlives it. */
FwpUnwinder *fwp_unwinder_new(const FwpProgram *program);
void fwp_unwinder_free(FwpUnwinder *unwinder);

/* Fills @entries, innermost first, and returns how many: at least 1. It stops where the stack or
 * the call frame information does, and never guesses. */
guint fwp_unwind(FwpUnwinder *unwinder, const FwpRegisters *registers, FwpReader memory,
                 FwpStackEntry *entries, guint max_entries);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpUnwinder, fwp_unwinder_free)
