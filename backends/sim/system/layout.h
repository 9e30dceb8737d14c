/* Works out a chip's memory from the program that was linked for it. */
#pragma once

#include "sim/engine/cpu.h"
#include "sim/target/target.h"

/* Adds ROM and RAM, loads the program as a flash programmer would, and gives @boot a stack if it
 * has none. @heap is where the program's data ends. What @target, which may be NULL, leaves out is
 * worked out. */
gboolean fwp_lay_out_memory(FwpMemory *memory, const FwpProgram *program, const FwpTarget *target,
                            FwpBoot *boot, guint32 *heap, GError **error);

/* Finds an @address that the program needs and @target has no memory at. */
gboolean fwp_find_stray_memory(const FwpTarget *target, const FwpProgram *program,
                               const FwpBoot *boot, guint32 *address);
