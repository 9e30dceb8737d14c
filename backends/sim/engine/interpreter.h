/* Runs micro-ops on any host. */
#pragma once

#include "sim/engine/cpu.h"

/* Once for each new block. */
void fwp_interpreter_prepare(FwpBlock *block);

/* In these, @time is that of the block's start, plus its stalls so far. */

/* Runs @block from @op to the end of its first @n_steps instructions. If that is all of them, goes
 * on through the blocks after it for as long as they are sure to end by @limit and nothing needs
 * attention. */
void fwp_interpret_from(FwpCpu *cpu, FwpBlock *block, const FwpOp *op, guint n_steps, gint64 time,
                        gint64 limit);
/* Runs a helper, or an access that cannot go straight to memory. FALSE means that it faulted. */
gboolean fwp_interpret_slowly(FwpCpu *cpu, const FwpBlock *block, const FwpOp *op, gint64 time);
/* Accounts for a block that is left by no exit, after its first @n_steps instructions. */
void fwp_interpreter_cut_short(FwpCpu *cpu, const FwpBlock *block, guint n_steps, gint64 time);
