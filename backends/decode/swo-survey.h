/* Works out from a stretch of a capture what nothing in it declares: whether it is ITM at all, how
 * it is framed and how it is timed. Any thread may call this. */
#pragma once

#include <glib.h>

#define FWP_SWO_ANY (-1)

/* As a constraint, any member may be FWP_SWO_ANY. */
typedef struct {
    int is_framed;
    int offset; /* of the first whole TPIU frame */
    int id;     /* of the ITM among the TPIU's sources */
} FwpSwoFraming;

typedef enum {
    FWP_ITM_UNTIMED,
    FWP_ITM_LOCAL_TIMESTAMPS,
    FWP_ITM_GLOBAL_TIMESTAMPS,
} FwpItmTimestamps;

typedef struct {
    FwpSwoFraming framing;
    /* Bytes of plausible packets, less a price for each error. Other data is not above 0. */
    gint64 score;
    FwpItmTimestamps timestamps;
    gboolean has_sync;
    guint other_id; /* of one more source that is ITM too, or 0 */
} FwpSwoSurvey;

/* Decodes @bytes in each way that @allowed leaves open, and describes the best. */
FwpSwoSurvey fwp_swo_survey(const guint8 *bytes, gsize size, FwpSwoFraming allowed);
