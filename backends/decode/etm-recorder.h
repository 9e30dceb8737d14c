/* Records one processor's trace: its instructions in order, its calls and its exceptions. Used on
 * the sink's thread. */
#pragma once

#include "decode/etm.h"
#include "store/tracker.h"

typedef struct FwpEtmRecorder FwpEtmRecorder;

typedef struct {
    gint64 time;
    gint64 n_instructions, n_branches;
    gint64 n_gaps[FWP_ETM_N_GAPS];
    guint64 missing_address; /* of the first gap for want of code */
} FwpEtmCounts;

/* @unit, which has a program, must outlive it. */
FwpEtmRecorder *fwp_etm_recorder_new(FwpSink *sink, FwpTracker *tracker, const FwpTraceUnit *unit,
                                     gboolean in_cycles);
void fwp_etm_recorder_free(FwpEtmRecorder *recorder);

/* An FwpEtmHandler. */
void fwp_etm_recorder_take(gpointer data, const FwpEtmStep *step);
void fwp_etm_recorder_finish(FwpEtmRecorder *recorder);
const FwpEtmCounts *fwp_etm_recorder_counts(const FwpEtmRecorder *recorder);
