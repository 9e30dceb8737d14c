/* Runs micro-ops on any host. */
#pragma once

#include "sim/engine/cpu.h"

/* Once for each new block. */
void fwp_interpreter_prepare(FwpBlock *block);

/* Runs the first @n_steps instructions of @block. If that is all of them, goes on through the
 * blocks after it for as long as they are sure to end by @limit and nothing needs attention. */
void fwp_interpret(FwpCpu *cpu, FwpBlock *block, guint n_steps, gint64 limit);
