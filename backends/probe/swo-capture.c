/* Records what the core sends on SWO. The recording's clock is then the core's. */
#include "decode/itm-recorder.h"
#include "probe/cortex-m.h"
#include "probe/readings.h"
#include "probe/swo-ends.h"
#include "probe/swo-setup.h"

#define STATUS_PERIOD (50 * G_TIME_SPAN_MILLISECOND)
#define FEW_BYTES 64

typedef struct {
    FwpSampler sampler;
    FwpSession *session;
    FwpSwoSetup setup;
    FwpItmConfig config;
    GPtrArray *variables;
    FwpItmRecorder *recorder; /* NULL until it begins */
    GByteArray *bytes;
    gint64 status_due;
    gboolean has_gap;
} Capture;

static FwpKey find_task(gpointer data, const guint8 *bytes)
{
    Capture *capture = data;

    return fwp_session_task(capture->session, capture->session->target->cores,
                            fwp_variable_decode(capture->setup.tasks.variable, bytes));
}

/* The trace tells only of switches, so the first task is the one that runs both before and after
 * it starts. */
static gboolean start_with_task(Capture *capture, GError **error)
{
    FwpSession *session = capture->session;
    const FwpProbedCore *core = session->target->cores;
    const FwpVariable *task = capture->setup.tasks.variable;
    guint8 before[sizeof(guint32)] = {0}, after[sizeof before] = {0};

    if (!fwp_link_read(core->link, core->number, task->address, before, task->size, error) ||
        !fwp_swo_start(session, &capture->setup, error) ||
        !fwp_link_read(core->link, core->number, task->address, after, task->size, error))
        return FALSE;
    if (memcmp(before, after, task->size) == 0 && !session->reads_zero_in_sleep &&
        !fwp_options_has(session->run->options, "reset"))
        fwp_itm_recorder_switch_task(capture->recorder, find_task(capture, before));
    return TRUE;
}

/* Not sooner, so that the probe does not fill up while the flash is compared. */
static gboolean begin(FwpSampler *sampler, GError **error)
{
    Capture *capture = (Capture *)sampler;
    FwpSession *session = capture->session;

    capture->recorder = fwp_itm_recorder_new(session->run->sink, &capture->config);
    return (capture->setup.tasks.variable ? start_with_task(capture, error)
                                          : fwp_swo_start(session, &capture->setup, error)) &&
           fwp_swo_ends_start(session, &capture->config, error);
}

static gboolean poll_status(Capture *capture, GError **error)
{
    FwpSession *session = capture->session;
    FwpProbedCore *core = session->target->cores;
    gint64 now = g_get_monotonic_time();
    guint32 status = 0;

    if (now < capture->status_due)
        return TRUE;
    capture->status_due = now + STATUS_PERIOD;
    if (!fwp_link_read_word(core->link, core->number, DHCSR, &status, error))
        return FALSE;
    fwp_session_note_status(session, core, session->trace_time, status);
    return TRUE;
}

static gboolean step(FwpSampler *sampler, GError **error)
{
    Capture *capture = (Capture *)sampler;
    FwpSession *session = capture->session;
    FwpLink *link = session->target->link;
    GByteArray *bytes = g_byte_array_set_size(capture->bytes, 0);
    gboolean overran = FALSE;

    if (!link->class->read_swo(link, bytes, &overran, error))
        return FALSE;
    if (overran)
        fwp_sink_add_loss(session->run->sink, session->target->cores->number, session->trace_time,
                          0, "probe_overrun", 1);
    capture->has_gap |= overran || session->n_dropped || session->target->cores->is_in_reset;
    if (fwp_session_accept(session, session->trace_time, bytes->len)) {
        fwp_itm_recorder_doubt(capture->recorder, capture->has_gap);
        session->last_data = session->trace_time =
            fwp_itm_recorder_feed(capture->recorder, bytes->data, bytes->len);
        capture->has_gap = overran; /* which may lie among the next bytes too */
    }
    if (bytes->len < FEW_BYTES)
        g_usleep(G_TIME_SPAN_MILLISECOND / 2);
    return poll_status(capture, error) && fwp_readings_poll(session->readings, error);
}

static void finish(FwpSampler *sampler)
{
    Capture *capture = (Capture *)sampler;
    FwpLink *link = capture->session->target->link;

    link->class->stop_swo(link);
    if (capture->recorder) {
        capture->session->last_data = fwp_itm_recorder_finish(capture->recorder);
        fwp_itm_recorder_qualify_passes(capture->recorder, capture->session->run,
                                        fwp_swo_traces_exceptions(&capture->setup));
        fwp_itm_recorder_free(capture->recorder);
    }
    g_byte_array_unref(capture->bytes);
    g_ptr_array_unref(capture->variables);
    g_free(capture);
}

static gboolean prepare(Capture *capture, GError **error)
{
    const FwpSwoTasks *tasks = &capture->setup.tasks;

    if (!fwp_swo_prepare(capture->session, &capture->setup, error))
        return FALSE;
    if (tasks->variable)
        capture->config.tasks = (FwpItmTasks){find_task, capture, tasks->comparator};
    return fwp_swo_ends_prepare(capture->session, &capture->config, capture->variables, error);
}

FwpSampler *fwp_swo_capture_new(FwpSession *session, GError **error)
{
    Capture *capture = g_new(Capture, 1);
    FwpSink *sink = session->run->sink;

    *capture = (Capture){
        {step, finish, begin},
        session,
        .config = {.timestamps = FWP_ITM_LOCAL_TIMESTAMPS,
                   .prescaler = 1,
                   .core = session->target->cores->number,
                   .program = session->run->program},
        .variables = g_ptr_array_new_with_free_func((GDestroyNotify)fwp_variable_free),
        .bytes = g_byte_array_new(),
    };
    if (!prepare(capture, error)) {
        finish(&capture->sampler);
        return NULL;
    }
    session->trace_time = 0;
    fwp_sink_set_clock(sink, FWP_TIMING_TICKS, capture->setup.clock);
    fwp_sink_set_fact(sink, "sampling", "swo");
    fwp_sink_set_count(sink, "swo_baud", capture->setup.baud);
    fwp_sink_set_count(sink, "swo_cycles_per_sample", capture->setup.sample_period);
    return &capture->sampler;
}
