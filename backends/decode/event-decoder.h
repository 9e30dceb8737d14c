/* A decoder that turns the bytes of an event trace into rows, with no I/O of its own. The rows do
 * not depend on how the bytes are split. Used on the sink's thread. */
#pragma once

#include "decode/event-recorder.h"

typedef struct {
    /* @hertz is the rate of the timestamps if the user gave it, and otherwise 0. */
    gpointer (*create)(FwpSink *sink, FwpEventRecorder *recorder, double hertz);
    /* Both give the time up to which all is recorded. */
    gint64 (*feed)(gpointer decoder, const guint8 *bytes, gsize size);
    gint64 (*finish)(gpointer decoder);
    void (*free)(gpointer decoder);
} FwpEventDecoder;

extern const FwpEventDecoder fwp_systemview_decoder, fwp_btf_decoder;
