/* Turns OpenCSD's elements of an ETMv3, ETMv4 or PTM into steps that mean the same whatever the
 * protocol. A reader is used by one thread. */
#pragma once

#include "decode/opencsd.h"

typedef enum {
    FWP_ETM_BLOCK, /* instructions that ran one after another */
    FWP_ETM_EXCEPTION,
    FWP_ETM_EXCEPTION_RETURN,
    FWP_ETM_GAP,
} FwpEtmStepKind;

/* How a block's last instruction left it. */
typedef enum {
    FWP_ETM_GOES_ON,
    FWP_ETM_NOT_TAKEN,
    FWP_ETM_BRANCHES,
    FWP_ETM_BRANCHES_INDIRECTLY,
    FWP_ETM_CALLS,
} FwpEtmExit;

typedef enum {
    FWP_ETM_NO_GAP,
    FWP_ETM_PAUSED, /* by a filter, the firmware or a debugger */
    FWP_ETM_OVERFLOW,
    FWP_ETM_LOST_SYNC,
    FWP_ETM_NO_CODE,
    FWP_ETM_MISMATCH, /* the code cannot have made this trace */
    FWP_ETM_N_GAPS
} FwpEtmGap;

typedef struct {
    FwpEtmStepKind kind;
    /* Of a block; of the code that is missing; or where an exception would return, if known. */
    guint64 address;
    gint64 length; /* of a block or a gap, in cycles or else in instructions */

    guint32 size, n_instructions;
    gboolean is_thumb;
    FwpEtmExit exit;

    guint number; /* of an exception: the architecture's on a Cortex-M, and otherwise the trace's */
    FwpEtmGap gap;
} FwpEtmStep;

typedef struct FwpEtmReader FwpEtmReader;
typedef void (*FwpEtmHandler)(gpointer data, const FwpEtmStep *step);

/* @unit must outlive it. */
FwpEtmReader *fwp_etm_reader_new(const FwpTraceUnit *unit, gboolean in_cycles,
                                 FwpEtmHandler handler, gpointer data);
void fwp_etm_reader_free(FwpEtmReader *reader);

void fwp_etm_reader_take(FwpEtmReader *reader, guint packet,
                         const ocsd_generic_trace_elem *element);
void fwp_etm_reader_finish(FwpEtmReader *reader);
