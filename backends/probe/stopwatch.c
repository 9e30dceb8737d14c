/* Times regions by halting at their ends.
 *
 * A function is followed by a breakpoint at its entry, and one at the return address of each
 * thread's innermost call. A function that holds both ends of a region is followed too, so that
 * recursion and early returns are told apart. Switches between threads go unseen, so each thread is
 * a strand of its own. */
#include "base/error.h"
#include "exception-names.h"
#include "probe/breakpoints.h"
#include "probe/readings.h"
#include "program/names.h"
#include "region-options.h"
#include "store/regions.h"
#include "store/tracker.h"

#include <glib/gi18n.h>

#define EXC_RETURN_PREFIX 0xFF000000U
#define N_EXCEPTIONS 512
#define QUICK_LOOKS 4
#define NAP G_TIME_SPAN_MILLISECOND

typedef struct {
    guint32 entry, return_address, stack_pointer;
} Call;

typedef struct {
    FwpKey thread;
    FwpCore *core;
    GArray *calls;
    guint32 begun;      /* a bit for each region whose start it has reached since the end */
    gboolean is_shared; /* with other threads, so it is charged only while it is in a pass */
} Strand;

typedef struct {
    FwpSampler sampler;
    FwpSession *session;
    const FwpRegions *regions;
    FwpBreakpoints *breakpoints;
    GArray *entries; /* of guint32 */
    FwpTracker *tracker;
    GArray *strands;
    FwpKey threads[N_EXCEPTIONS];
    gint64 n_halts;
    guint n_vain_looks;
    gboolean has_warned_of_handler, has_warned_of_returns;
} Stopwatch;

static gboolean holds(const GArray *addresses, guint32 address)
{
    for (guint i = 0; i < addresses->len; i++)
        if (g_array_index(addresses, guint32, i) == address)
            return TRUE;
    return FALSE;
}

static void add_once(GArray *addresses, guint32 address)
{
    if (!holds(addresses, address))
        g_array_append_val(addresses, address);
}

static void add_all(GArray *addresses, const GArray *starts)
{
    for (guint i = 0; starts && i < starts->len; i++)
        add_once(addresses, g_array_index(starts, guint64, i));
}

static Strand *strand_at(const Stopwatch *self, guint index)
{
    return &g_array_index(self->strands, Strand, index);
}

static const Call *innermost(const Strand *strand)
{
    return strand->calls->len ? &g_array_index(strand->calls, Call, strand->calls->len - 1) : NULL;
}

static FwpKey find_exception(Stopwatch *self, guint number)
{
    FwpRun *run = self->session->run;

    if (!self->threads[number]) {
        g_autofree char *name =
            number ? fwp_exception_name(run->program, number) : g_strdup("Thread mode");

        self->threads[number] =
            fwp_sink_add_thread(run->sink, number ? FWP_THREAD_INTERRUPT : FWP_THREAD_TASK,
                                number ? (gint64)number : FWP_NO_NUMBER, name);
    }
    return self->threads[number];
}

static Strand *find_strand(Stopwatch *self, guint exception, GError **error)
{
    FwpProbedCore *core = self->session->target->cores;
    const FwpVariable *task = fwp_tasks_variable(self->session->tasks, core->number);
    guint8 bytes[sizeof(guint64)];
    FwpKey thread = 0;

    if (task && !exception) {
        if (!fwp_link_read(core->link, core->number, task->address, bytes, task->size, error))
            return NULL;
        thread = fwp_session_task(self->session, core, fwp_variable_decode(task, bytes));
    }
    if (!thread)
        thread = find_exception(self, exception);
    for (guint i = 0; i < self->strands->len; i++)
        if (strand_at(self, i)->thread == thread)
            return strand_at(self, i);

    Strand added = {thread, fwp_tracker_add_strand(self->tracker, core->number, thread),
                    g_array_new(FALSE, FALSE, sizeof(Call)), .is_shared = task || exception};

    g_array_append_val(self->strands, added);
    return strand_at(self, self->strands->len - 1);
}

static void lose(Strand *strand, gint64 time)
{
    fwp_core_lose(strand->core, time);
    g_array_set_size(strand->calls, 0);
    strand->begun = 0;
}

static void lose_all(Stopwatch *self, gint64 time)
{
    for (guint i = 0; i < self->strands->len; i++)
        lose(strand_at(self, i), time);
}

static void forget_local_passes(const Stopwatch *self, Strand *strand)
{
    for (guint i = 0; i < fwp_regions_count(self->regions); i++)
        if (fwp_regions_get(self->regions, i)->is_local)
            strand->begun &= ~(1U << i);
}

/* A function and those that it tail-called return together. */
static void leave(const Stopwatch *self, Strand *strand, gint64 time, guint32 pc,
                  guint32 stack_pointer)
{
    for (const Call *call; (call = innermost(strand)) && call->stack_pointer <= stack_pointer;) {
        if (call->stack_pointer < stack_pointer)
            fwp_core_cut_calls(strand->core, time, strand->calls->len - 1); /* by a longjmp */
        else if (call->return_address == pc)
            fwp_core_exit(strand->core, time, 0, (FwpCallee){call->entry});
        else
            break;
        g_array_set_size(strand->calls, strand->calls->len - 1);
        if (strand->calls->len == 0)
            forget_local_passes(self, strand);
    }
}

/* Its return leads to whatever is pending by then, so no breakpoint can catch that. */
static void enter_handler(Stopwatch *self, Strand *strand, gint64 time, guint32 entry)
{
    const FwpBody *body = fwp_program_body_at(self->session->run->program, entry);
    guint32 begun = strand->begun;

    forget_local_passes(self, strand);
    if (strand->begun != begun)
        lose(strand, time);
    for (guint i = 0; body && i < fwp_regions_count(self->regions); i++) {
        const char *function = fwp_regions_get(self->regions, i)->function;

        if (self->has_warned_of_handler || !function ||
            !fwp_name_matches(body->function->name, function))
            continue;
        self->has_warned_of_handler = TRUE;
        fwp_run_warn(self->session->run, "handler",
                     _("%s returns from an interrupt, which a breakpoint cannot catch; give two of "
                       "its lines as FROM..TO, or read its times from --swo"),
                     function);
    }
}

static void enter(Stopwatch *self, Strand *strand, gint64 time, Call call)
{
    const Call *last = innermost(strand);

    if (call.return_address >= EXC_RETURN_PREFIX) {
        enter_handler(self, strand, time, call.entry);
    } else if (!last || memcmp(last, &call, sizeof call) != 0) { /* else a loop to its start */
        fwp_core_enter(strand->core, time, 0, (FwpCallee){call.entry});
        g_array_append_val(strand->calls, call);
    }
}

static void reach(Stopwatch *self, Strand *strand, gint64 time, guint32 pc)
{
    fwp_core_reach(strand->core, time, pc);
    for (guint i = 0; i < fwp_regions_count(self->regions); i++) {
        const FwpRegion *region = fwp_regions_get(self->regions, i);

        if (fwp_region_end_is_at(&region->to, pc)) {
            Strand *starter = strand;

            for (guint j = 0; !region->is_local && j < self->strands->len; j++)
                if (!(starter->begun >> i & 1))
                    starter = strand_at(self, j);
            starter->begun &= ~(1U << i);
        }
        if (fwp_region_end_is_at(&region->from, pc))
            strand->begun |= 1U << i;
    }
}

static gboolean await_returns(Stopwatch *self)
{
    g_autoptr(GArray) returns = g_array_new(FALSE, FALSE, sizeof(guint32));

    for (guint i = 0; i < self->strands->len; i++)
        if (innermost(strand_at(self, i)))
            add_once(returns, innermost(strand_at(self, i))->return_address);
    return fwp_breakpoints_choose(self->breakpoints, returns);
}

static void give_up_calls(Stopwatch *self, gint64 time)
{
    lose_all(self, time);
    await_returns(self);
    if (!self->has_warned_of_returns)
        fwp_run_warn(self->session->run, "returns",
                     _("no breakpoint could be set where a call returns, so passes were left out; "
                       "time fewer regions at once"));
    self->has_warned_of_returns = TRUE;
}

static gboolean take_hit(Stopwatch *self, const FwpBreakpointLook *look, GError **error)
{
    Strand *strand = find_strand(self, look->exception, error);
    guint32 stack_pointer = 0, link_register = 0;

    if (!strand)
        return FALSE;

    gboolean is_entry = holds(self->entries, look->pc);

    fwp_core_switch_task(strand->core, look->time, strand->thread, FALSE);
    if (is_entry || (innermost(strand) && innermost(strand)->return_address == look->pc)) {
        if (!fwp_breakpoints_read_call(self->breakpoints, &stack_pointer, &link_register, error))
            return FALSE;
        leave(self, strand, look->time, look->pc, stack_pointer);
    }
    if (is_entry)
        enter(self, strand, look->time, (Call){look->pc, link_register & ~1U, stack_pointer});
    reach(self, strand, look->time, look->pc);
    if (!await_returns(self))
        give_up_calls(self, look->time);
    for (guint i = 0; i < self->strands->len; i++)
        if (strand_at(self, i)->is_shared && !strand_at(self, i)->begun &&
            !innermost(strand_at(self, i)))
            fwp_core_switch_task(strand_at(self, i)->core, look->time, 0, FALSE);
    fwp_sink_set_count(self->session->run->sink, "halts", ++self->n_halts);
    return fwp_breakpoints_go_on(self->breakpoints, error);
}

static gboolean step(FwpSampler *sampler, GError **error)
{
    Stopwatch *self = (Stopwatch *)sampler;
    FwpSession *session = self->session;
    FwpBreakpointLook look = {0};

    if (fwp_regions_stop_reason(self->regions))
        return TRUE;
    if (!fwp_breakpoints_look(self->breakpoints, &look, error))
        return FALSE;
    session->last_data = session->trace_time = look.time;
    if (look.has_gap)
        lose_all(self, look.time);
    if (look.is_hit && !take_hit(self, &look, error))
        return FALSE;
    self->n_vain_looks = look.is_hit ? 0 : self->n_vain_looks + 1;
    if (self->n_vain_looks > QUICK_LOOKS)
        g_usleep(NAP);
    return fwp_readings_poll(session->readings, error);
}

static gboolean begin(FwpSampler *sampler, GError **error)
{
    return fwp_breakpoints_arm(((Stopwatch *)sampler)->breakpoints, error);
}

static void finish(FwpSampler *sampler)
{
    Stopwatch *self = (Stopwatch *)sampler;

    g_clear_pointer(&self->breakpoints, fwp_breakpoints_free);
    for (guint i = 0; i < self->strands->len; i++)
        g_array_unref(strand_at(self, i)->calls);
    g_array_unref(self->strands);
    g_array_unref(self->entries);
    g_free(self);
}

static gboolean add_places(Stopwatch *self, const FwpRegion *region, GArray *fixed, GError **error)
{
    const FwpProgram *program = self->session->run->program;

    if (region->function) {
        g_autoptr(GArray) starts = fwp_program_find_place(program, region->function, error);

        add_all(self->entries, starts);
        return starts != NULL;
    }
    add_all(fixed, region->from.addresses);
    add_all(fixed, region->to.addresses);
    for (guint i = 0; region->is_local && i < region->from.addresses->len; i++) {
        const FwpBody *body =
            fwp_program_body_at(program, g_array_index(region->from.addresses, guint64, i));

        add_once(self->entries, body->is_part ? body->function->address : body->address);
    }
    return TRUE;
}

static gboolean prepare(Stopwatch *self, GError **error)
{
    const FwpProbed *target = self->session->target;
    g_autoptr(GArray) fixed = g_array_new(FALSE, FALSE, sizeof(guint32));

    if (target->n_cores > 1)
        return fwp_fail(error, FWP_ERROR_USAGE, _("--region times one core; give one --core"));
    if (target->link->has_run_control && target->cores->cpuid)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("this OpenOCD keeps the core's breakpoints to itself; start one with "
                          "--config, and for an ST-Link use interface/stlink-dap.cfg"));
    for (guint i = 0; i < fwp_regions_count(self->regions); i++)
        if (!add_places(self, fwp_regions_get(self->regions, i), fixed, error))
            return FALSE;
    for (guint i = 0; i < self->entries->len; i++)
        add_once(fixed, g_array_index(self->entries, guint32, i));
    self->breakpoints = fwp_breakpoints_new(self->session, fixed, self->entries->len > 0, error);
    return self->breakpoints != NULL;
}

FwpSampler *fwp_stopwatch_new(FwpSession *session, GError **error)
{
    Stopwatch *self = g_new(Stopwatch, 1);
    FwpRun *run = session->run;

    *self = (Stopwatch){{step, finish, begin},
                        session,
                        fwp_sink_regions(run->sink),
                        .entries = g_array_new(FALSE, FALSE, sizeof(guint32)),
                        .strands = g_array_new(FALSE, FALSE, sizeof(Strand))};
    if (!prepare(self, error)) {
        finish(&self->sampler);
        return NULL;
    }
    self->tracker = fwp_tracker_new(
        run->sink, &(FwpTrackerConfig){run->program, FWP_UNIT_CYCLES, .times_frames = TRUE});
    session->trace_time = 0;
    fwp_sink_set_clock(run->sink, FWP_TIMING_TICKS, fwp_session_core_clock(session));
    fwp_sink_set_fact(run->sink, "sampling", "breakpoints");
    fwp_run_warn_of_net_time(run, _("breakpoints do not see interrupts or other tasks"));
    return &self->sampler;
}
