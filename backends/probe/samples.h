/* One core's samples, on their way to its tracks. Used on the run's thread.
 *
 * A PC costs one transfer and its thread several, so they are two series: the execution track has
 * every PC, with a thread only where one is certain, and the FWP_EVENT_THREADS track has an
 * unbiased sample of what ran. */
#pragma once

#include "probe/session.h"

typedef struct FwpCoreSamples FwpCoreSamples;

/* @session and @core outlive it. */
FwpCoreSamples *fwp_core_samples_new(FwpSession *session, const FwpProbedCore *core);
void fwp_core_samples_free(FwpCoreSamples *samples);

/* What the PC register's reading of @pc means, by what the core's status has been. */
FwpSiteKind fwp_core_samples_classify(FwpCoreSamples *samples, guint32 pc);
/* Whether @pc is at or just after an instruction that sleeps. */
gboolean fwp_core_samples_is_at_sleep(const FwpCoreSamples *samples, guint32 pc);

/* @frame may be 0. */
void fwp_core_samples_add(FwpCoreSamples *samples, gint64 time, FwpSiteKind kind, FwpKey frame,
                          guint32 pc);
/* Readings of the PC register, spread evenly from @from to @to. */
void fwp_core_samples_add_run(FwpCoreSamples *samples, gint64 from, gint64 to, const guint32 *pcs,
                              guint count);
/* A sample of which thread runs; as a root frame. */
void fwp_core_samples_add_thread(FwpCoreSamples *samples, gint64 time, FwpKey frame);

/* The thread of an exception. */
FwpKey fwp_core_samples_exception(FwpCoreSamples *samples, guint number);
/* Root frames: of a thread, and of being asleep or halted. */
FwpKey fwp_core_samples_root(FwpCoreSamples *samples, FwpKey thread);
FwpKey fwp_core_samples_state(FwpCoreSamples *samples, FwpSiteKind kind);
