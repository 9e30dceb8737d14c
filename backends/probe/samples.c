#include "probe/samples.h"

#include "exception-names.h"
#include "probe/cortex-m.h"
#include "probe/lock-check.h"

#include <elf.h>

#define THUMB_WFE 0xBF20
#define THUMB_WFI 0xBF30
#define RISCV_WFI 0x10500073

struct FwpCoreSamples {
    FwpSession *session;
    const FwpProbedCore *core;
    FwpSink *sink;
    FwpSinkTrack *executions, *threads;
    FwpLockCheck *lock_check;
    guint32 address_mask;
    gboolean has_given_pc, has_given_blank;

    FwpKey exceptions[ICSR_VECTACTIVE + 1];
    FwpKey asleep, halted;
};

static FwpSinkTrack *add_track(FwpCoreSamples *samples, FwpTrackKind kind, const char *name)
{
    return fwp_sink_add_track(
        samples->sink,
        &(FwpTrackInfo){kind, name, FWP_UNIT_SAMPLES, FWP_QUALITY_SAMPLED, samples->core->number});
}

FwpCoreSamples *fwp_core_samples_new(FwpSession *session, const FwpProbedCore *core)
{
    FwpCoreSamples *samples = g_new0(FwpCoreSamples, 1);
    guint machine = fwp_program_machine(session->run->program)->machine;

    samples->session = session;
    samples->core = core;
    samples->sink = session->run->sink;
    samples->executions = add_track(samples, FWP_TRACK_EXECUTION, NULL);
    samples->lock_check = fwp_lock_check_new(session->run);
    /* Arm's registers keep the instruction set in the lowest bit. */
    samples->address_mask = machine == EM_ARM || core->cpuid ? ~1U : ~0U;
    return samples;
}

void fwp_core_samples_free(FwpCoreSamples *samples)
{
    fwp_lock_check_free(samples->lock_check);
    g_free(samples);
}

static guint32 code_at(const FwpProgram *program, guint32 address, gsize size)
{
    gsize available = 0;
    const guint8 *bytes = fwp_program_bytes_at(program, address, &available);
    guint32 code = 0;

    if (bytes && available >= size)
        memcpy(&code, bytes, size);
    return code;
}

gboolean fwp_core_samples_is_at_sleep(const FwpCoreSamples *samples, guint32 pc)
{
    const FwpProgram *program = samples->session->run->program;

    if (fwp_program_machine(program)->machine == EM_RISCV)
        return code_at(program, pc, 4) == RISCV_WFI || code_at(program, pc - 4, 4) == RISCV_WFI;
    for (guint back = 0; samples->core->cpuid && back <= 2; back += 2) {
        guint32 code = code_at(program, (pc & ~1U) - back, 2);

        if (code == THUMB_WFI || code == THUMB_WFE)
            return TRUE;
    }
    return FALSE;
}

/* Some cores give a blank while they sleep, and others the address where they will wake. */
FwpSiteKind fwp_core_samples_classify(FwpCoreSamples *samples, guint32 pc)
{
    const FwpProbedCore *core = samples->core;

    if (pc == 0 && core->pc_address == DWT_PCSR)
        return FWP_SITE_UNKNOWN;
    if (pc != PCSR_BLANK) {
        samples->has_given_pc = TRUE;
        return core->has_slept && !samples->has_given_blank &&
                       fwp_core_samples_is_at_sleep(samples, pc)
                   ? FWP_SITE_ASLEEP
                   : FWP_SITE_SAMPLE;
    }
    if (core->is_halted)
        return FWP_SITE_HALTED;
    if (!core->has_slept || core->hides_code || core->is_in_reset ||
        (core->has_been_awake && !samples->has_given_pc))
        return FWP_SITE_UNKNOWN;
    samples->has_given_blank = TRUE;
    return FWP_SITE_ASLEEP;
}

static FwpKey find_site(FwpCoreSamples *samples, FwpSiteKind kind, FwpKey frame, guint32 pc)
{
    FwpSite site = {kind, frame,
                    .address = kind == FWP_SITE_SAMPLE ? pc & samples->address_mask : 0};

    if (kind == FWP_SITE_ASLEEP || kind == FWP_SITE_HALTED)
        site.frame = fwp_core_samples_state(samples, kind);
    return fwp_sink_site(samples->sink, &site);
}

void fwp_core_samples_add(FwpCoreSamples *samples, gint64 time, FwpSiteKind kind, FwpKey frame,
                          guint32 pc)
{
    fwp_sink_append(samples->executions,
                    (FwpRow){time, 0, find_site(samples, kind, frame, pc), 1, 1});
}

void fwp_core_samples_add_run(FwpCoreSamples *samples, gint64 from, gint64 to, const guint32 *pcs,
                              guint count)
{
    gint64 interval = count ? (to - from) / count : 0;

    /* A blank is judged by what came with it. */
    for (guint i = 0; i < count && !samples->has_given_pc; i++)
        samples->has_given_pc = pcs[i] != PCSR_BLANK;
    for (guint i = 0; i < count; i++) {
        FwpSiteKind kind = fwp_core_samples_classify(samples, pcs[i]);

        if (kind == FWP_SITE_SAMPLE)
            fwp_lock_check_add(samples->lock_check, pcs[i] & samples->address_mask);
        fwp_core_samples_add(samples, from + i * interval, kind, 0, pcs[i]);
    }
}

void fwp_core_samples_add_thread(FwpCoreSamples *samples, gint64 time, FwpKey frame)
{
    FwpSiteKind kind = frame == samples->asleep   ? FWP_SITE_ASLEEP
                       : frame == samples->halted ? FWP_SITE_HALTED
                                                  : FWP_SITE_UNKNOWN;

    if (!samples->threads)
        samples->threads = add_track(samples, FWP_TRACK_EVENT, FWP_EVENT_THREADS);
    fwp_sink_append(samples->threads, (FwpRow){time, 0, find_site(samples, kind, frame, 0), 1, 1});
}

FwpKey fwp_core_samples_root(FwpCoreSamples *samples, FwpKey thread)
{
    return fwp_sink_frame(samples->sink, &(FwpFrame){.thread = thread});
}

FwpKey fwp_core_samples_exception(FwpCoreSamples *samples, guint number)
{
    if (!samples->exceptions[number]) {
        g_autofree char *name = fwp_exception_name(samples->session->run->program, number);

        samples->exceptions[number] =
            fwp_sink_add_thread(samples->sink, FWP_THREAD_INTERRUPT, number, name);
    }
    return samples->exceptions[number];
}

FwpKey fwp_core_samples_state(FwpCoreSamples *samples, FwpSiteKind kind)
{
    FwpKey *frame = kind == FWP_SITE_ASLEEP ? &samples->asleep : &samples->halted;

    if (!*frame)
        *frame = fwp_core_samples_root(
            samples, fwp_sink_add_thread(samples->sink, FWP_THREAD_IDLE, FWP_NO_NUMBER,
                                         kind == FWP_SITE_ASLEEP ? "[asleep]" : "[halted]"));
    return *frame;
}
