/* Records the DWT's data trace: values as variables, and matches that bring no value as events.
 * Used on the sink's thread. */
#pragma once

#include "decode/itm.h"
#include "store/sink.h"

typedef struct FwpItmWatches FwpItmWatches;

/* @variables says what each comparator watches, or NULL, and outlives the result. */
FwpItmWatches *fwp_itm_watches_new(FwpSink *sink, guint core, const FwpVariable *const *variables);
void fwp_itm_watches_free(FwpItmWatches *watches);

/* Takes any FWP_ITM_DATA_ packet. @frame is what ran, or 0. */
void fwp_itm_watches_take(FwpItmWatches *watches, gint64 time, FwpKey frame,
                          const FwpItmPacket *packet);
/* Keeps the packets so far from pairing with later ones. */
void fwp_itm_watches_flush(FwpItmWatches *watches);
/* The same, and leaves them out, because they may be noise. */
void fwp_itm_watches_forget(FwpItmWatches *watches);
