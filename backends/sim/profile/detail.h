/* Writes instructions one by one, for a CPU that is being stepped. */
#pragma once

#include "sim/engine/block.h"
#include "store/sink.h"

typedef struct FwpDetail FwpDetail;

FwpDetail *fwp_detail_new(FwpSink *sink);
void fwp_detail_free(FwpDetail *detail);

void fwp_detail_add(FwpDetail *detail, FwpSiteKind kind, FwpKey frame, const FwpStep *step,
                    guint cost);
/* The instruction that was added at @address failed its condition. */
void fwp_detail_skip(FwpDetail *detail, guint32 address);
/* The last instruction lasts until @end. */
void fwp_detail_flush(FwpDetail *detail, gint64 start, gint64 end);
