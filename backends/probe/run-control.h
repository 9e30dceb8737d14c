/* Everything that halts, resumes or resets a core. Only --allow-halt and --reset lead here. */
#pragma once

#include "probe/target.h"
#include "program/unwind.h"

#define FWP_N_RESUME_TRIES 3

/* For a halted Cortex-M: the first adds the reading of the register with DCRSR's @number, and gives
 * the @index for the second, at which there is a reading of DHCSR. */
guint fwp_link_batch_read_register(FwpLinkBatch *batch, guint port, guint number);
gboolean fwp_link_batch_take_register(const FwpLinkBatch *batch, guint index, guint32 *value,
                                      GError **error);
gboolean fwp_await_halt(const FwpProbedCore *core, GError **error);

/* Halts @core and reads its registers, unless something else @was_halted it. After a failure it
 * runs again, if it can be told to. */
gboolean fwp_halt(FwpProbed *target, const FwpProbedCore *core, FwpRegisters *registers,
                  gboolean *was_halted, GError **error);
gboolean fwp_resume(FwpProbed *target, const FwpProbedCore *core, GError **error);

/* Resets the chip, and holds its first chosen core before the first instruction. */
gboolean fwp_reset_and_halt(FwpProbed *target, GError **error);
/* Lets that core go. */
gboolean fwp_release_from_reset(FwpProbed *target, GError **error);
