/* Walks the path from the computer to the firmware, as a recording would, and says what it finds.
 * It halts, resets and flashes nothing. */
#pragma once

#include "backend.h"

typedef enum {
    FWP_FINDING_GOOD,
    FWP_FINDING_NOTE,
    FWP_FINDING_PROBLEM,
} FwpFindingKind;

/* @text is translated, and for a problem names the cure. */
typedef void (*FwpFindingHandler)(gpointer data, FwpFindingKind kind, const char *text);

/* Goes through OpenOCD if @options say how, else straight to the probe. Fails only on wrong usage.
 */
gboolean fwp_doctor_examine(const FwpOptions *options, FwpFindingHandler handler, gpointer data,
                            GError **error);
