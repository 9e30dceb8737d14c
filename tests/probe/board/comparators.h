/* What a core's FPB and DWT make of the code as it runs: breakpoints, the cycle counter, data and
 * address trace; and the ITM's ports. */
#pragma once

#include "core.h"

/* CYCCNT counts these each time that the core leaves a halt, as a pipeline fills again. */
#define CYCLES_TO_RESUME 3

/* For a new machine, and after any write to a comparator. */
void comparators_attach(Core *core);
void comparators_update(Core *core);

guint32 comparators_read_fp_ctrl(const Core *core);
/* The read-only bits of DWT_FUNCTION at @address; 0 for any other register. */
guint32 comparators_identify(const Core *core, guint32 address);

gboolean comparators_break_at(const Core *core, guint32 address);
/* Runs for @cycles, or until a breakpoint halts the core. */
void comparators_run(Core *core, gint64 cycles);
void comparators_leave_halt(Core *core, gboolean steps);
