/* Tells the observer when the stack pointer leaves the part of the stack that has been used, from
 * FWP_STACK_MARK up to FWP_STACK_TOP. It costs one comparison where a function makes its frame. */
#pragma once

#include "sim/engine/builder.h"

/* Adds the checks to an instruction that has just been decoded. @was_constant is carried from each
 * instruction to the next. */
void fwp_watch_stack(FwpBuilder *builder, gboolean *was_constant);
