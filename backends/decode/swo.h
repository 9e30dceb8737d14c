/* What comes out of a SWO pin, to packets: ITM as it is, or as one source in TPIU frames. The
 * packets are the same however the input is split. A decoder is used by one thread. */
#pragma once

#include "decode/itm.h"
#include "decode/swo-survey.h"

typedef struct FwpSwoDecoder FwpSwoDecoder;

typedef struct {
    guint64 n_frames;
    guint64 n_skipped; /* bytes in no whole frame, or from an unknown source */
    guint64 n_foreign; /* bytes from other sources */
    guint64 n_realignments;
} FwpSwoFrameCounts;

FwpSwoDecoder *fwp_swo_decoder_new(FwpSwoFraming framing, FwpItmHandler handler, gpointer data);
void fwp_swo_decoder_free(FwpSwoDecoder *decoder);

void fwp_swo_decoder_feed(FwpSwoDecoder *decoder, const guint8 *bytes, gsize size);
void fwp_swo_decoder_finish(FwpSwoDecoder *decoder);
FwpSwoFrameCounts fwp_swo_decoder_counts(const FwpSwoDecoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpSwoDecoder, fwp_swo_decoder_free)
