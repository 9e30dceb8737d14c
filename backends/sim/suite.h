/* What ends a run of test firmware, other than its own exit, and whether it has passed. */
#pragma once

#include "backend.h"
#include "sim/engine/cpu.h"

extern const FwpOption fwp_option_until, fwp_option_until_return, fwp_option_until_text,
    fwp_option_fail_text, fwp_option_timeout;

#define FWP_SUITE_OPTIONS                                                                          \
    &fwp_option_until, &fwp_option_until_return, &fwp_option_until_text, &fwp_option_fail_text,    \
        &fwp_option_timeout

typedef struct FwpSuite FwpSuite;

/* @cpu has yet to run. It and @hertz, the clock, must outlive the suite. */
FwpSuite *fwp_suite_new(const FwpRun *run, FwpCpu *cpu, const double *hertz, GError **error);
void fwp_suite_free(FwpSuite *suite);

/* For each byte on the console. */
void fwp_suite_hear(FwpSuite *suite, char byte);
/* At each breakpoint. Gives the reason to end the run, or FWP_STOP_NONE. */
FwpStop fwp_suite_reach(FwpSuite *suite);
/* The time at which the run must end, as things stand, or FWP_NEVER. */
gint64 fwp_suite_deadline(const FwpSuite *suite);

/* Whether an awaited or a forbidden text has been printed. */
gboolean fwp_suite_has_heard(const FwpSuite *suite);
/* What main() returned or _exit() was given, if either has happened. */
gboolean fwp_suite_result(const FwpSuite *suite, int *result);
/* For "ended_by", if that was the suite's doing; or else NULL. */
const char *fwp_suite_ending(const FwpSuite *suite, FwpStop stop);
/* For a run that neither faulted nor exited with an error. */
gboolean fwp_suite_judge(const FwpSuite *suite, FwpStop stop, GError **error);
