/* The registers of a chip that we know nothing about: each reads as it was last written. */
#pragma once

#include "sim/system/memory.h"

/* Add these last. The address of each word that the firmware touches goes into the set @touched,
 * which must outlive @memory. */
void fwp_add_unknown_peripherals(FwpMemory *memory, GHashTable *touched);
