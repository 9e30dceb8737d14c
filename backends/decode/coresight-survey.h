/* Works out from a stretch of a capture which ETMs and STMs it holds, and how it is framed. Any
 * thread may call this. */
#pragma once

#include "decode/swo-survey.h"
#include "decode/tpiu.h"
#include "decode/trace-unit.h"

typedef struct {
    FwpSwoFraming framing; /* its id is the first source's */
    guint n_syncs;         /* 0 when there is no source */
    /* FwpProtocol by id; a stream with no frames is at 0. A PTM looks like an ETMv3. */
    guint8 protocols[FWP_TPIU_N_IDS];
} FwpCoresightSurvey;

/* Tries each way that @allowed leaves open. @expected may be NULL. If it has a protocol, only that
 * is looked for, on less evidence; its code tells apart framings that look alike. */
FwpCoresightSurvey fwp_coresight_survey(const guint8 *bytes, gsize size, FwpSwoFraming allowed,
                                        const FwpTraceUnit *expected);
