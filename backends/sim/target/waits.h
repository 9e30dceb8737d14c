/* Notices firmware that waits for a register which nothing will change. */
#pragma once

#include "sim/machine.h"

typedef struct FwpWaits FwpWaits;

FwpWaits *fwp_waits_new(FwpSimMachine *machine, const FwpProgram *program);
void fwp_waits_free(FwpWaits *waits);

/* Call it between runs. Gives FWP_STOP_WAITING if no rule describes the bits, FWP_STOP_SPINNING if
 * one does and the CPU stops when stuck, or else FWP_STOP_NONE. It changes nothing in the run. */
FwpStop fwp_waits_check(FwpWaits *waits, double hertz);

/* The last wait for bits that no rule describes: the place, the register and a rule that would end
 * it. NULL if there was none. */
const char *fwp_waits_last(const FwpWaits *waits);
/* Whether nothing has happened since that could end it. */
gboolean fwp_waits_is_unbroken(const FwpWaits *waits);
