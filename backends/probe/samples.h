/* One core's samples, on their way to its tracks. Used on the run's thread.
 *
 * A PC costs one transfer and its thread several, so they are two series: the execution track has
 * every PC, with a thread only where one is certain, and the FWP_EVENT_THREADS track has an
 * unbiased sample of what ran. */
#pragma once

#include "probe/session.h"

typedef struct FwpSamples FwpSamples;

/* @session and @core outlive it. */
FwpSamples *fwp_samples_new(FwpSession *session, const FwpTargetCore *core);
void fwp_samples_free(FwpSamples *samples);

/* What the PC register's reading of @pc means, by what the core's status has been. */
FwpSiteKind fwp_samples_classify(FwpSamples *samples, guint32 pc);
/* Whether @pc is at or just after an instruction that sleeps. */
gboolean fwp_samples_is_at_sleep(const FwpSamples *samples, guint32 pc);

/* @frame may be 0. */
void fwp_samples_add(FwpSamples *samples, gint64 time, FwpSiteKind kind, FwpKey frame, guint32 pc);
/* Readings of the PC register, spread evenly from @from to @to. */
void fwp_samples_add_run(FwpSamples *samples, gint64 from, gint64 to, const guint32 *pcs,
                         guint count);
/* A sample of which thread runs; as a root frame. */
void fwp_samples_add_thread(FwpSamples *samples, gint64 time, FwpKey frame);

/* The thread of an exception. */
FwpKey fwp_samples_exception(FwpSamples *samples, guint number);
/* Root frames: of a thread, and of being asleep or halted. */
FwpKey fwp_samples_root(FwpSamples *samples, FwpKey thread);
FwpKey fwp_samples_state(FwpSamples *samples, FwpSiteKind kind);
