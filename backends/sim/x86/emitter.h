/* Turns blocks that run often into x86-64 code, which does just what the interpreter would. */
#pragma once

#include "sim/engine/cpu.h"

/* NULL on other hosts, and where memory may not be made executable. */
FwpEmitter *fwp_emitter_new(FwpCpu *cpu);
void fwp_emitter_free(FwpEmitter *emitter);

/* Runs @block and those after it, for as long as they have code, are sure to end by @limit, and
 * nothing needs attention. FALSE means that it ran nothing, and the caller should interpret. */
gboolean fwp_emitter_run(FwpEmitter *emitter, FwpBlock *block, gint64 limit);
/* Tells the observer of the linked calls that have yet to return. */
void fwp_emitter_report_calls(FwpEmitter *emitter);
/* All blocks are about to be freed. */
void fwp_emitter_drop_blocks(FwpEmitter *emitter);
