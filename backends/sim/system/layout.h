/* Works out a chip's memory from the program that was linked for it. */
#pragma once

#include "sim/engine/cpu.h"

/* Adds ROM and RAM, loads the program as a flash programmer would, and gives @boot a stack if it
 * has none. @heap is where the program's data ends. */
gboolean fwp_lay_out_memory(FwpMemory *memory, const FwpProgram *program, FwpBoot *boot,
                            guint32 *heap, GError **error);
