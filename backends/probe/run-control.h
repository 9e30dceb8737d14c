/* Everything that halts, resumes or resets a core. Only --allow-halt and --reset lead here. */
#pragma once

#include "probe/target.h"
#include "program/unwind.h"

/* Halts @core and reads its registers, unless something else @was_halted it. After a failure it
 * runs again, if it can be told to. */
gboolean fwp_halt(FwpProbed *target, const FwpProbedCore *core, FwpRegisters *registers,
                  gboolean *was_halted, GError **error);
gboolean fwp_resume(FwpProbed *target, const FwpProbedCore *core, GError **error);

/* Resets the chip, and holds its first chosen core before the first instruction. */
gboolean fwp_reset_and_halt(FwpProbed *target, GError **error);
/* Lets that core go. */
gboolean fwp_release_from_reset(FwpProbed *target, GError **error);
