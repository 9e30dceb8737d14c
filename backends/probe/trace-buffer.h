/* A CoreSight ETB, or a Trace Memory Controller built as an ETB or an ETF. */
#pragma once

#include "probe/link.h"

/* What the buffer at @base holds, oldest byte first. Capture pauses meanwhile and the core runs
 * on. Nothing is written unless the registers identify a trace buffer. */
GBytes *fwp_trace_buffer_read(FwpLink *link, guint32 base, GError **error);
