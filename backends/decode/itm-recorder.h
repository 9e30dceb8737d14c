/* Records one core's SWO bytes, from a file or a live probe alike. Used on the sink's thread. */
#pragma once

#include "backend.h"
#include "decode/itm-ports.h"
#include "decode/swo-survey.h"

#define FWP_ITM_N_COUNTERS 5

typedef struct FwpItmRecorder FwpItmRecorder;

/* The events that the DWT's counters become, in the order of their bits. Ends with NULL. */
extern const char *const fwp_itm_counter_names[FWP_ITM_N_COUNTERS + 1];

/* A comparator that traces the writes of the running task's variable. */
typedef struct {
    FwpKey (*find)(gpointer data,
                   const guint8 *bytes); /* the thread; NULL for no such comparator */
    gpointer data;
    guint comparator;
} FwpItmTasks;

typedef struct {
    FwpSwoFraming framing;
    FwpItmTimestamps timestamps; /* with none, time counts packets */
    guint prescaler;             /* of local timestamps */
    guint core;
    const FwpProgram *program;
    const FwpVariable *variables[FWP_ITM_N_COMPARATORS]; /* what each watches, or NULL */
    guint32 places[FWP_ITM_N_COMPARATORS]; /* the instruction that each matches, or 0 */
    guint8 port_uses[FWP_ITM_N_PORTS];     /* FwpItmPortUse */
    FwpItmTasks tasks;
} FwpItmConfig;

gboolean fwp_itm_config_has_place(const FwpItmConfig *config, guint64 address);
/* Whether @name is that of a port, as "port 3", or of a comparator's variable. */
gboolean fwp_itm_config_sees_writes(const FwpItmConfig *config, const char *name);

/* Copies @config, but not what it points to. The caller sets the sink's clock. */
FwpItmRecorder *fwp_itm_recorder_new(FwpSink *sink, const FwpItmConfig *config);
void fwp_itm_recorder_free(FwpItmRecorder *recorder);

/* Says which task runs now, where the trace does not. */
void fwp_itm_recorder_switch_task(FwpItmRecorder *recorder, FwpKey task);

/* These give the time to advance the sink to. */
gint64 fwp_itm_recorder_feed(FwpItmRecorder *recorder, const guint8 *bytes, gsize size);
gint64 fwp_itm_recorder_finish(FwpItmRecorder *recorder);

/* Says whether bytes may be missing before or among the next. If so, nothing that is open gets a
 * length, and they begin no pass. */
void fwp_itm_recorder_doubt(FwpItmRecorder *recorder, gboolean is_doubtful);
/* Warns of whatever made the times of regions less than exact. */
void fwp_itm_recorder_qualify_passes(const FwpItmRecorder *recorder, FwpRun *run,
                                     gboolean traces_exceptions);

/* The packets of @kind so far; for FWP_ITM_DAMAGE, the bytes. */
gint64 fwp_itm_recorder_count(const FwpItmRecorder *recorder, FwpItmKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpItmRecorder, fwp_itm_recorder_free)
