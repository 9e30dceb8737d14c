/* Records the ETMs, PTMs and STMs in a capture, from a file, a stream or an on-chip buffer. The
 * recording is the same however the input is split. Used on the run's thread. */
#pragma once

#include "backend.h"
#include "decode/swo-survey.h"
#include "decode/trace-unit.h"

typedef struct FwpCoresightRecorder FwpCoresightRecorder;

/* @units is an array of FwpTraceUnit that have a program, and outlives the recorder. This sets the
 * recording's clock; @hertz is that of cycle counts or STM timestamps, or 0. */
FwpCoresightRecorder *fwp_coresight_recorder_new(FwpRun *run, const GArray *units, double hertz,
                                                 GError **error);
void fwp_coresight_recorder_free(FwpCoresightRecorder *recorder);

/* The bytes that follow are those of the units of @buffer. The id in @framing is not used. */
void fwp_coresight_recorder_start(FwpCoresightRecorder *recorder, guint buffer,
                                  FwpSwoFraming framing);
/* An FwpTraceConsumer: gives the time up to which all is recorded. */
gint64 fwp_coresight_recorder_feed(gpointer data, const guint8 *bytes, gsize size);
/* Warns of code that is missing or may be wrong, and fails if it is plainly wrong. */
gboolean fwp_coresight_recorder_finish(FwpCoresightRecorder *recorder, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpCoresightRecorder, fwp_coresight_recorder_free)
