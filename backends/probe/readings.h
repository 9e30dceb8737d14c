/* Variables that are read while the target runs. Used on the run's thread. */
#pragma once

#include "probe/session.h"

/* Adds the reads of @variable to @batch, and gives their index. */
guint fwp_link_batch_read_variable(FwpLinkBatch *batch, const FwpProbedCore *core,
                                   const FwpVariable *variable);
/* What fwp_variable_decode() gives for them. FALSE if the variable changed between its words. */
gboolean fwp_link_batch_decode_variable(const FwpLinkBatch *batch, guint index,
                                        const FwpProbedCore *core, const FwpVariable *variable,
                                        guint64 *bits);
/* Fails, with a message that names it, unless @variable can be read now. */
gboolean fwp_check_readable(const FwpProbedCore *core, const FwpVariable *variable, GError **error);

/* Those of --watch, as the first core sees them. */
FwpReadings *fwp_readings_new(FwpSession *session, GError **error);
void fwp_readings_free(FwpReadings *readings);
guint fwp_readings_count(const FwpReadings *readings);

/* Adds their reads to @batch. Gives where each one's are, which the caller frees. */
guint *fwp_readings_plan(FwpReadings *readings, FwpLinkBatch *batch);
void fwp_readings_record(FwpReadings *readings, const FwpLinkBatch *batch, const guint *indices,
                         gint64 time);
/* Reads and records them at once, unless that was done less than a polling period ago. */
gboolean fwp_readings_poll(FwpReadings *readings, GError **error);

/* Leaves out for a second those that the target now refuses, so that they void nothing else. */
void fwp_readings_set_aside_unreadable(FwpReadings *readings);

/* From --poll-rate, in microseconds. */
double fwp_polling_period(const FwpOptions *options);
