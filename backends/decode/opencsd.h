/* OpenCSD's decoder for the bytes of one source. It goes on after damage, and gives the same
 * elements however its input is split. A decoder is used by one thread. */
#pragma once

#include "decode/trace-unit.h"

#include <opencsd/c_api/opencsd_c_api.h>

typedef struct FwpOpencsd FwpOpencsd;

/* Elements that come from one packet have the same @packet. Damage is a NO_SYNC element. */
typedef void (*FwpElementHandler)(gpointer data, guint packet,
                                  const ocsd_generic_trace_elem *element);

/* Fails if @unit, which must outlive it, is set up for trace that OpenCSD cannot decode. */
FwpOpencsd *fwp_opencsd_new(const FwpTraceUnit *unit, FwpElementHandler handler, gpointer data,
                            GError **error);
void fwp_opencsd_free(FwpOpencsd *decoder);

void fwp_opencsd_feed(FwpOpencsd *decoder, const guint8 *bytes, gsize size);
/* Bytes are missing here, so wait for the next synchronisation packet. */
void fwp_opencsd_break(FwpOpencsd *decoder);
void fwp_opencsd_finish(FwpOpencsd *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpOpencsd, fwp_opencsd_free)
