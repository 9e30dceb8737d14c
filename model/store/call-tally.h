/* The calls of one frame that have been gathered since the tracker's last flush. */
#pragma once

#include <glib.h>

/* A call that nothing interrupted, and whose length is no new extreme, may be added here directly
 * instead of being told to the tracker. */
typedef struct {
    gint64 shortest, longest;
    gint64 count, value; /* the sum of their lengths */
    gint64 end;          /* of the last */
} FwpCallTally;
