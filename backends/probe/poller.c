/* Samples a running core by reading its PC register, in rounds:
 *
 *     PC  task ICSR  PC  ICSR task  DHCSR variables  PC PC PC ...
 *
 * The first task and ICSR are one sample of what runs. The task comes first because a switch ends
 * in an exception, so what one task loses to the delay between the two it gains from the next. The
 * middle PC belongs to that thread only if the readings after it are the same. A link whose reads
 * are milliseconds apart could miss a whole switch there, so it leaves that part out.
 *
 * The last run fills the polling period, and its length varies so as not to keep step with the
 * firmware. */
#include "probe/cortex-m.h"
#include "probe/readings.h"
#include "probe/samples.h"

#include <glib/gi18n.h>

#define NOT_READ G_MAXUINT
#define STATUS_PERIOD (10 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_RUN 4096
#define LONGEST_PERIOD (20.0 * G_TIME_SPAN_MILLISECOND)
/* With nothing but ICSR to read, rounds are this much longer. */
#define UNPOLLED_STRETCH 2.5
/* Unless the user names a rate, the PCs get this many times the link's time of the other reads. */
#define LEAST_PC_SHARE 4
#define LEAST_UNPOLLED_PC_SHARE 10

typedef struct {
    guint task, interrupt, exception;
} ContextReads;

typedef struct {
    guint64 task, interrupt;
    guint exception;
} Context;

/* How often a task was seen, and how often between two sleeping PCs. */
typedef struct {
    guint64 n_seen, n_asleep;
} Habit;

typedef struct {
    FwpProbedCore *core;
    FwpCoreSamples *samples;
    const FwpVariable *task, *interrupt;
    GHashTable *habits; /* by root frame */
    gint64 status_due;
} Core;

typedef struct {
    FwpLinkBatch *batch;
    Core *core;
    guint first_pc, middle_pc, status, run, run_length;
    ContextReads before, after;
    guint *readings;
} Round;

typedef struct {
    FwpSampler sampler;
    FwpSession *session;
    FwpLink *link;
    Core *cores;
    guint64 n_rounds;
    GQueue rounds;
    GRand *random;

    double period;  /* of a round, in microseconds */
    guint pc_share; /* at least */
    gint64 readings_due;
    double mean_run, mean_time; /* of recent rounds */
} Poller;

static void round_free(Round *round)
{
    fwp_link_batch_free(round->batch);
    g_free(round->readings);
    g_free(round);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Round, round_free)

static guint plan_variable(Round *round, const FwpVariable *variable)
{
    return variable ? fwp_link_batch_read_variable(round->batch, round->core->core, variable)
                    : NOT_READ;
}

static guint plan_register(Round *round, guint32 address)
{
    const FwpProbedCore *core = round->core->core;

    return core->cpuid ? fwp_link_batch_read(round->batch, core->number, address, 1) : NOT_READ;
}

static guint plan_pcs(Round *round, guint count)
{
    const FwpProbedCore *core = round->core->core;

    return fwp_link_batch_sample(round->batch, core->pc_port, core->pc_address, count);
}

static gboolean has_context(const Core *core)
{
    return core->task || core->interrupt || core->core->cpuid;
}

static void plan_context(const Poller *poller, Round *round)
{
    const Core *core = round->core;
    gboolean is_tight = poller->link->is_tight && has_context(core);

    round->first_pc = is_tight ? plan_pcs(round, 1) : NOT_READ;
    round->before.task = plan_variable(round, core->task);
    round->before.interrupt = plan_variable(round, core->interrupt);
    round->before.exception = plan_register(round, SCB_ICSR);
    round->middle_pc = is_tight ? plan_pcs(round, 1) : NOT_READ;
    if (is_tight) {
        round->after.exception = plan_register(round, SCB_ICSR);
        round->after.interrupt = plan_variable(round, core->interrupt);
        round->after.task = plan_variable(round, core->task);
    }
}

static guint choose_run_length(Poller *poller, guint n_other_accesses)
{
    double least = (double)n_other_accesses * poller->link->access_cost * poller->pc_share;
    double fitting =
        poller->mean_time > 0 ? poller->mean_run * poller->period / poller->mean_time : 0;
    double mean = MIN(MAX(least, fitting), LONGEST_RUN);

    return 1 + (guint)(mean * g_rand_double_range(poller->random, 0.5, 1.5));
}

static Round *plan_round(Poller *poller)
{
    Round *round = g_new0(Round, 1);
    gint64 now = g_get_monotonic_time();
    double watch_period = fwp_polling_period(poller->session->run->options);

    round->batch = fwp_link_batch_new();
    round->core = &poller->cores[poller->n_rounds++ % poller->session->target->n_cores];
    plan_context(poller, round);
    round->status = NOT_READ;
    if (now >= round->core->status_due || !poller->link->is_tight) {
        round->status = plan_register(round, DHCSR);
        round->core->status_due = now + STATUS_PERIOD;
    }
    if (round->core == poller->cores && now >= poller->readings_due) {
        round->readings = fwp_readings_plan(poller->session->readings, round->batch);
        if (watch_period > LONGEST_PERIOD)
            poller->readings_due = now + (gint64)watch_period;
    }
    round->run_length = choose_run_length(poller, MAX(round->batch->accesses->len, 1));
    round->run = plan_pcs(round, round->run_length);
    return round;
}

static guint32 word_of(const Round *round, guint index)
{
    return *fwp_link_batch_words(round->batch, index);
}

static Context decode_context(const Round *round, const ContextReads *reads)
{
    const Core *core = round->core;
    Context context = {0};

    if (core->task)
        fwp_link_batch_decode_variable(round->batch, reads->task, core->core, core->task,
                                       &context.task);
    if (core->interrupt)
        fwp_link_batch_decode_variable(round->batch, reads->interrupt, core->core, core->interrupt,
                                       &context.interrupt);
    if (core->core->cpuid)
        context.exception = word_of(round, reads->exception) & ICSR_VECTACTIVE;
    return context;
}

static gboolean is_same_context(const Context *a, const Context *b)
{
    return a->task == b->task && a->interrupt == b->interrupt && a->exception == b->exception;
}

/* The root frame of the interrupt that runs, or 0. */
static FwpKey find_interrupt(const Poller *poller, const Core *core, const Context *context)
{
    FwpKey named = 0;

    if (context->exception || !core->core->cpuid)
        named = fwp_tasks_interrupt(poller->session->tasks, core->core->number, context->interrupt);
    if (!named && context->exception)
        named = fwp_core_samples_exception(core->samples, context->exception);
    return named ? fwp_core_samples_root(core->samples, named) : 0;
}

static FwpKey find_task(const Poller *poller, const Core *core, const Context *context)
{
    if (core->task && !context->task && poller->session->reads_zero_in_sleep)
        return fwp_core_samples_state(core->samples, FWP_SITE_ASLEEP);
    return fwp_core_samples_root(core->samples,
                                 fwp_session_task(poller->session, core->core, context->task));
}

/* With sleep on one side only, the sample is at the edge of a sleep. It counts as sleep in a task
 * that mostly sleeps, which leaves the shares of the working tasks true. */
static gboolean is_asleep_between(Core *core, FwpKey task, FwpSiteKind before, FwpSiteKind after,
                                  gboolean is_steady)
{
    Habit *habit = g_hash_table_lookup(core->habits, GUINT_TO_POINTER(task));
    guint n_sides = (before == FWP_SITE_ASLEEP) + (after == FWP_SITE_ASLEEP);

    if (!habit) {
        habit = g_new0(Habit, 1);
        g_hash_table_insert(core->habits, GUINT_TO_POINTER(task), habit);
    }
    habit->n_seen++;
    habit->n_asleep += n_sides == 2 && is_steady;
    return (n_sides == 2 && is_steady) || (n_sides > 0 && 2 * habit->n_asleep > habit->n_seen);
}

static void record_tight_context(Poller *poller, const Round *round, gint64 time)
{
    Core *core = round->core;
    Context before = decode_context(round, &round->before);
    Context after = decode_context(round, &round->after);
    gboolean is_steady = is_same_context(&before, &after);
    guint32 first_pc = word_of(round, round->first_pc),
            middle_pc = word_of(round, round->middle_pc);
    FwpSiteKind first = fwp_core_samples_classify(core->samples, first_pc);
    FwpSiteKind middle = fwp_core_samples_classify(core->samples, middle_pc);
    FwpKey interrupt = find_interrupt(poller, core, &before);
    FwpKey running = interrupt ? interrupt : find_task(poller, core, &before);
    FwpKey thread = running;

    if (middle == FWP_SITE_HALTED)
        thread = fwp_core_samples_state(core->samples, FWP_SITE_HALTED);
    else if (!interrupt && is_asleep_between(core, running, first, middle, is_steady))
        thread = fwp_core_samples_state(core->samples, FWP_SITE_ASLEEP);
    fwp_core_samples_add_thread(core->samples, time, thread);
    fwp_core_samples_add(core->samples, time, first, 0, first_pc);
    fwp_core_samples_add(core->samples, time, middle, is_steady ? running : 0, middle_pc);
}

/* Here sleep cannot be matched to a task, so it stays with the task that sleeps. */
static void record_loose_context(Poller *poller, const Round *round, gint64 time)
{
    Core *core = round->core;
    Context context = decode_context(round, &round->before);
    FwpKey thread = core->core->is_halted ? fwp_core_samples_state(core->samples, FWP_SITE_HALTED)
                                          : find_interrupt(poller, core, &context);

    if (!thread && !core->task && core->core->is_asleep)
        thread = fwp_core_samples_state(core->samples, FWP_SITE_ASLEEP);
    fwp_core_samples_add_thread(core->samples, time,
                                thread ? thread : find_task(poller, core, &context));
}

static void record_round(Poller *poller, const Round *round)
{
    FwpSession *session = poller->session;
    const FwpLinkBatch *batch = round->batch;
    Core *core = round->core;
    gint64 from = fwp_session_time(session, batch->started);
    gint64 to = fwp_session_time(session, batch->finished);

    poller->mean_run += (round->run_length - poller->mean_run) / 32;
    poller->mean_time += ((double)(batch->finished - batch->started) - poller->mean_time) / 32;
    if (round->status != NOT_READ)
        fwp_session_note_status(session, core->core, from, word_of(round, round->status));
    if (!fwp_session_accept(session, to, round->run_length))
        return;
    if (round->middle_pc != NOT_READ)
        record_tight_context(poller, round, from);
    else if (has_context(core))
        record_loose_context(poller, round, from);
    if (round->readings)
        fwp_readings_record(session->readings, batch, round->readings, from);
    fwp_core_samples_add_run(core->samples, from, to, fwp_link_batch_words(batch, round->run),
                             round->run_length);
}

/* Records the rounds that are done or, @with_waiting, all. One that failed ends them all. */
static gboolean collect(Poller *poller, gboolean with_waiting, GError **error)
{
    gboolean is_sound = TRUE;

    for (Round *head; (head = g_queue_peek_head(&poller->rounds)) &&
                      (head->batch->is_done || with_waiting || !is_sound);) {
        g_autoptr(Round) round = g_queue_pop_head(&poller->rounds);

        fwp_link_wait(poller->link, round->batch);
        if (is_sound && round->batch->error) {
            g_propagate_error(error, g_steal_pointer(&round->batch->error));
            is_sound = FALSE;
        }
        if (is_sound)
            record_round(poller, round);
    }
    return is_sound;
}

static gboolean step(FwpSampler *sampler, GError **error)
{
    Poller *poller = (Poller *)sampler;
    Round *round = plan_round(poller);

    g_queue_push_tail(&poller->rounds, round);
    fwp_link_submit(poller->link, round->batch);
    return collect(poller, FALSE, error);
}

static void finish(FwpSampler *sampler)
{
    Poller *poller = (Poller *)sampler;

    collect(poller, TRUE, NULL);
    for (guint i = 0; i < poller->session->target->n_cores; i++) {
        fwp_core_samples_free(poller->cores[i].samples);
        g_hash_table_unref(poller->cores[i].habits);
    }
    g_rand_free(poller->random);
    g_free(poller->cores);
    g_free(poller);
}

static void choose_pace(Poller *poller)
{
    const FwpOptions *options = poller->session->run->options;
    guint n_cores = poller->session->target->n_cores;
    gboolean is_polled = poller->cores->task || fwp_readings_count(poller->session->readings);

    poller->period = fwp_polling_period(options);
    if (fwp_options_has(options, "poll-rate")) {
        poller->pc_share = 1;
    } else if (is_polled) {
        poller->pc_share = LEAST_PC_SHARE;
    } else {
        poller->pc_share = LEAST_UNPOLLED_PC_SHARE;
        poller->period *= UNPOLLED_STRETCH;
    }
    poller->period = MIN(poller->period, LONGEST_PERIOD) / n_cores;
}

FwpSampler *fwp_poller_new(FwpSession *session, GError **error)
{
    FwpProbed *target = session->target;
    Poller *poller = g_new(Poller, 1);
    gboolean is_readable = TRUE;

    *poller = (Poller){{step, finish},
                       session,
                       target->link,
                       g_new(Core, target->n_cores),
                       .random = g_rand_new()};
    for (guint i = 0; i < target->n_cores; i++) {
        FwpProbedCore *core = &target->cores[i];
        const FwpVariable *task = fwp_tasks_variable(session->tasks, core->number);

        poller->cores[i] = (Core){core, fwp_core_samples_new(session, core), task,
                                  fwp_tasks_interrupt_variable(session->tasks, core->number),
                                  g_hash_table_new_full(NULL, NULL, NULL, g_free)};
        is_readable = is_readable && (!task || fwp_check_readable(core, task, error));
    }
    if (!is_readable) {
        finish(&poller->sampler);
        return NULL;
    }
    choose_pace(poller);
    fwp_sink_set_fact(session->run->sink, "sampling", "pc_register");
    return &poller->sampler;
}
