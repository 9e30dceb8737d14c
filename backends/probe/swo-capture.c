/* Records what the core sends on SWO. The recording's clock is then the core's. */
#include "decode/itm-recorder.h"
#include "probe/cortex-m.h"
#include "probe/readings.h"
#include "probe/swo-setup.h"

#define STATUS_PERIOD (50 * G_TIME_SPAN_MILLISECOND)
#define FEW_BYTES 64

typedef struct {
    FwpSampler sampler;
    FwpSession *session;
    FwpSwoSetup setup;
    FwpItmRecorder *recorder; /* NULL until the first step */
    GByteArray *bytes;
    gint64 status_due;
} Capture;

/* Not sooner, so that the probe does not fill up while the flash is compared. */
static gboolean begin(Capture *capture, GError **error)
{
    FwpSession *session = capture->session;
    FwpItmConfig config = {
        .timestamps = FWP_ITM_LOCAL_TIMESTAMPS,
        .prescaler = 1,
        .core = session->target->cores->number,
        .program = session->run->program,
    };

    capture->recorder = fwp_itm_recorder_new(session->run->sink, &config);
    return fwp_swo_start(session, &capture->setup, error);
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

    if ((!capture->recorder && !begin(capture, error)) ||
        !link->class->read_swo(link, bytes, &overran, error))
        return FALSE;
    if (overran)
        fwp_sink_add_loss(session->run->sink, session->target->cores->number, session->trace_time,
                          0, "probe_overrun", 1);
    if (fwp_session_accept(session, session->trace_time, bytes->len))
        session->last_data = session->trace_time =
            fwp_itm_recorder_feed(capture->recorder, bytes->data, bytes->len);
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
        fwp_itm_recorder_free(capture->recorder);
    }
    g_byte_array_unref(capture->bytes);
    g_free(capture);
}

FwpSampler *fwp_swo_capture_new(FwpSession *session, GError **error)
{
    Capture *capture = g_new(Capture, 1);
    FwpSink *sink = session->run->sink;

    *capture = (Capture){{step, finish}, session, .bytes = g_byte_array_new()};
    if (!fwp_swo_prepare(session, &capture->setup, error)) {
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
