/* Puts the samples and buckets of one input into the sink, and judges them against the program.
 * Used on the run's thread. */
#pragma once

#include "file/trace-file.h"

#define FWP_SAMPLES_MAX_CORES 256

typedef struct FwpSamples FwpSamples;

/* Says that there is no time, which the caller may correct. */
FwpSamples *fwp_samples_new(FwpRun *run);
void fwp_samples_free(FwpSamples *samples);

/* Fails if there are no symbols, without which a histogram says nothing. */
gboolean fwp_samples_need_symbols(const FwpTraceFile *file, const FwpRun *run, GError **error);

void fwp_samples_add(FwpSamples *samples, guint core, gint64 time, const FwpSite *site,
                     gint64 count);
/* @most is the count at which the target's counter stops. */
void fwp_samples_add_bucket(FwpSamples *samples, guint64 address, guint32 size, guint32 count,
                            guint32 most);
/* Leaves out line @number of a text, which is no sample. */
void fwp_samples_skip_line(FwpSamples *samples, gint64 number);
gint64 fwp_samples_total(const FwpSamples *samples);

/* Warns of saturated buckets, skipped lines and a program that does not fit. */
void fwp_samples_finish(FwpSamples *samples, const FwpTraceFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpSamples, fwp_samples_free)
