/* The FPB halts the core before an instruction, and does so again if it resumes there. So the core
 * steps over that instruction with the comparator off, and with interrupts masked, or it would step
 * into a handler instead.
 *
 * CYCCNT stands still in a halt, but counts a few cycles each time that the core leaves one. How
 * many shows by resuming at a breakpoint that is still set, when no instruction runs. */
#include "probe/breakpoints.h"

#include "base/error.h"
#include "probe/cortex-m.h"
#include "probe/run-control.h"

#include <glib/gi18n.h>

#define FP_NUM_CODE(control) (((control) >> 8 & 0x70) | ((control) >> 4 & 0xF))
#define FP_REVISION(control) ((control) >> 28)
#define FP_COMP_ENABLE 1U
#define FP_V1_LOWER_HALF (1U << 30)
#define FP_V1_UPPER_HALF (2U << 30)
#define FP_V1_LIMIT 0x20000000U

#define RUN (DHCSR_KEY | DHCSR_C_DEBUGEN)
#define HALT (RUN | DHCSR_C_HALT)
#define N_OVERHEAD_TRIALS 4
#define FASTEST_CLOCK 1e9
#define NOWHERE 1U /* no instruction is at an odd address */

enum {
    SP = 13,
    LR,
    PC
};

typedef struct {
    guint32 location;    /* of its register */
    guint32 set, wanted; /* addresses, or NOWHERE */
} Comparator;

struct FwpBreakpoints {
    FwpSession *session;
    FwpProbedCore *core;
    gboolean is_version_1;
    GArray *comparators; /* those that were free, the fixed first */
    guint n_fixed;

    gboolean is_armed, is_holding;
    gboolean has_failed; /* so the state of the core and of the comparators is in doubt */
    gboolean was_reset;
    guint32 pc;

    guint32 counter;
    gint64 counted_at; /* on the monotonic clock */
    gint64 cycles, time;
    gint64 overhead; /* of leaving a halt, or -1 */
};

static Comparator *comparator_at(const FwpBreakpoints *self, guint index)
{
    return &g_array_index(self->comparators, Comparator, index);
}

static gboolean can_break_at(const FwpBreakpoints *self, guint32 address)
{
    return !self->is_version_1 || address < FP_V1_LIMIT;
}

static guint32 encode(const FwpBreakpoints *self, guint32 address)
{
    if (address == NOWHERE)
        return 0;
    if (!self->is_version_1)
        return address | FP_COMP_ENABLE;
    return (address & ~3U) | (address & 2 ? FP_V1_UPPER_HALF : FP_V1_LOWER_HALF) | FP_COMP_ENABLE;
}

static gboolean is_wanted(const FwpBreakpoints *self, guint32 address)
{
    for (guint i = 0; i < self->comparators->len; i++)
        if (comparator_at(self, i)->wanted == address)
            return TRUE;
    return FALSE;
}

static void add_write(const FwpBreakpoints *self, FwpLinkBatch *batch, guint32 address,
                      guint32 value)
{
    fwp_link_batch_write(batch, self->core->number, address, value);
}

/* Sets every comparator as wanted, but none at @except. */
static void add_settings(FwpBreakpoints *self, FwpLinkBatch *batch, guint32 except)
{
    for (guint i = 0; i < self->comparators->len; i++) {
        Comparator *comparator = comparator_at(self, i);
        guint32 address = comparator->wanted == except ? NOWHERE : comparator->wanted;

        if (address != comparator->set || self->has_failed)
            add_write(self, batch, comparator->location, encode(self, address));
        comparator->set = address;
    }
}

static gboolean run(FwpBreakpoints *self, FwpLinkBatch *batch, GError **error)
{
    gboolean is_done = fwp_link_run(self->core->link, batch, error);

    self->has_failed |= !is_done;
    return is_done;
}

/* Any reading of DHCSR may be the only one that tells of a reset. */
static guint32 take_status(FwpBreakpoints *self, const FwpLinkBatch *batch, guint index)
{
    guint32 status = *fwp_link_batch_words(batch, index);

    fwp_session_note_status(self->session, self->core, self->time, status);
    self->was_reset |= self->core->is_in_reset;
    return status;
}

static gboolean take_register(FwpBreakpoints *self, const FwpLinkBatch *batch, guint index,
                              guint32 *value, GError **error)
{
    gboolean is_taken = fwp_link_batch_take_register(batch, index, value, error);

    take_status(self, batch, index);
    self->has_failed |= !is_taken;
    return is_taken;
}

/* Leaves the halt with interrupts masked, by @how, and waits for the next. */
static gboolean run_briefly(FwpBreakpoints *self, FwpLinkBatch *batch, guint32 how, GError **error)
{
    add_write(self, batch, DHCSR, HALT | DHCSR_C_MASKINTS);
    add_write(self, batch, DHCSR, RUN | DHCSR_C_MASKINTS | how);

    guint index = fwp_link_batch_read(batch, self->core->number, DHCSR, 1);

    if (!run(self, batch, error))
        return FALSE;

    guint32 status = take_status(self, batch, index);

    if (self->was_reset)
        return TRUE;
    /* A step over WFI ends only when the core wakes, which a request to halt makes it do. */
    if (status & DHCSR_S_SLEEP)
        fwp_link_write_word(self->core->link, self->core->number, DHCSR, HALT | DHCSR_C_MASKINTS,
                            NULL);
    if (!(status & DHCSR_S_HALT) && !fwp_await_halt(self->core, error))
        self->has_failed = TRUE;
    return !self->has_failed;
}

static gboolean measure_overhead(FwpBreakpoints *self, GError **error)
{
    guint32 least = G_MAXUINT32;

    for (guint i = 0; i < N_OVERHEAD_TRIALS; i++) {
        g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
        guint32 before = self->counter;

        if (!run_briefly(self, batch, 0, error) ||
            !fwp_link_read_word(self->core->link, self->core->number, DWT_CYCCNT, &self->counter,
                                error)) {
            self->has_failed = TRUE;
            return FALSE;
        }
        least = MIN(least, self->counter - before);
    }
    if (self->was_reset)
        return TRUE;
    self->overhead = least;
    fwp_sink_set_count(self->session->run->sink, "halt_overhead_cycles", self->overhead);
    return TRUE;
}

/* The mask may change only while the core is, and stays, halted. */
static gboolean resume(FwpBreakpoints *self, GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();

    add_settings(self, batch, NOWHERE);
    if (self->is_holding) {
        add_write(self, batch, DHCSR, HALT);
        add_write(self, batch, DHCSR, RUN);
    }
    if (batch->accesses->len && !run(self, batch, error))
        return FALSE;
    self->is_holding = self->has_failed = FALSE;
    return TRUE;
}

gboolean fwp_breakpoints_go_on(FwpBreakpoints *self, GError **error)
{
    if (self->overhead < 0 && !measure_overhead(self, error))
        return FALSE;
    if (self->was_reset)
        return TRUE;
    if (is_wanted(self, self->pc)) {
        g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();

        add_settings(self, batch, self->pc);
        if (!run_briefly(self, batch, DHCSR_C_STEP, error))
            return FALSE;
        self->cycles -= self->overhead;
    }
    self->cycles -= self->overhead;
    self->counted_at = g_get_monotonic_time();
    return resume(self, error);
}

/* FALSE if the firmware has set the counter back, or it may have wrapped unseen. */
static gboolean count_cycles(FwpBreakpoints *self, guint32 counter)
{
    double hertz = fwp_sink_hertz(self->session->run->sink);
    gint64 now = g_get_monotonic_time();
    double most =
        (double)(now - self->counted_at) / G_USEC_PER_SEC * (hertz ? hertz : FASTEST_CLOCK);
    guint32 elapsed = counter - self->counter;

    self->counter = counter;
    self->counted_at = now;
    if (elapsed > G_MAXINT32)
        return FALSE;
    self->cycles += elapsed;
    self->time = MAX(self->time, self->cycles);
    return most <= G_MAXUINT32;
}

/* A halt anywhere else is the firmware's own, or another debugger's, and is left alone. */
static gboolean identify_halt(FwpBreakpoints *self, FwpBreakpointLook *look, GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
    guint state = fwp_link_batch_read(batch, self->core->number, SCB_ICSR, 1);
    guint pc = fwp_link_batch_read_register(batch, self->core->number, PC);

    if (!run(self, batch, error) || !take_register(self, batch, pc, &self->pc, error))
        return FALSE;
    look->pc = self->pc;
    look->exception = *fwp_link_batch_words(batch, state) & ICSR_VECTACTIVE;
    for (guint i = 0; i < self->comparators->len; i++)
        self->is_holding |= comparator_at(self, i)->set == self->pc;
    look->is_hit = self->is_holding && !self->was_reset;
    return TRUE;
}

gboolean fwp_breakpoints_look(FwpBreakpoints *self, FwpBreakpointLook *look, GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
    guint status = fwp_link_batch_read(batch, self->core->number, DHCSR, 1);
    guint counter = fwp_link_batch_read(batch, self->core->number, DWT_CYCCNT, 1);

    self->has_failed |= self->is_holding || self->was_reset;
    self->was_reset = FALSE;
    *look = (FwpBreakpointLook){.has_gap = self->has_failed};
    if ((self->has_failed && !resume(self, error)) || !run(self, batch, error))
        return FALSE;
    if (!count_cycles(self, *fwp_link_batch_words(batch, counter))) {
        fwp_sink_add_loss(self->session->run->sink, self->core->number, self->time, 0,
                          "cycle_count", 1);
        look->has_gap = TRUE;
    }
    look->time = self->time;
    take_status(self, batch, status);
    return self->was_reset || !self->core->is_halted || identify_halt(self, look, error);
}

gboolean fwp_breakpoints_read_call(FwpBreakpoints *self, guint32 *stack_pointer,
                                   guint32 *link_register, GError **error)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
    guint first = fwp_link_batch_read_register(batch, self->core->number, SP);
    guint second = fwp_link_batch_read_register(batch, self->core->number, LR);

    return run(self, batch, error) && take_register(self, batch, first, stack_pointer, error) &&
           take_register(self, batch, second, link_register, error);
}

gboolean fwp_breakpoints_choose(FwpBreakpoints *self, const GArray *addresses)
{
    guint next = self->n_fixed;

    for (guint i = next; i < self->comparators->len; i++)
        comparator_at(self, i)->wanted = NOWHERE;
    for (guint i = 0; i < addresses->len; i++) {
        guint32 address = g_array_index(addresses, guint32, i);

        if (is_wanted(self, address))
            continue;
        if (next == self->comparators->len || !can_break_at(self, address))
            return FALSE;
        comparator_at(self, next++)->wanted = address;
    }
    return TRUE;
}

static gboolean change(FwpBreakpoints *self, guint32 address, guint32 mask, guint32 value,
                       GError **error)
{
    return fwp_probed_change(self->session->target, self->core->number, address, mask, value,
                             error);
}

gboolean fwp_breakpoints_arm(FwpBreakpoints *self, GError **error)
{
    self->is_armed = TRUE;
    self->counted_at = g_get_monotonic_time();
    /* With halting off, a breakpoint would be a fault. */
    if (!change(self, DHCSR, DHCSR_C_DEBUGEN, DHCSR_C_DEBUGEN, error) ||
        !change(self, DWT_CTRL, DWT_CYCCNTENA, DWT_CYCCNTENA, error) ||
        !fwp_link_read_word(self->core->link, self->core->number, DWT_CYCCNT, &self->counter,
                            error))
        return FALSE;
    for (guint i = 0; i < self->comparators->len; i++) {
        Comparator *comparator = comparator_at(self, i);

        comparator->set = comparator->wanted;
        if (!change(self, comparator->location, ~0U, encode(self, comparator->set), error))
            return FALSE;
    }
    return change(self, FP_CTRL, FP_CTRL_ENABLE, FP_CTRL_ENABLE, error);
}

static gboolean check_counter(FwpBreakpoints *self, GError **error)
{
    const FwpProbedCore *core = self->core;
    guint32 control = DWT_NOCYCCNT;

    if (fwp_is_mainline(core->cpuid)) {
        if (!change(self, DEMCR, DEMCR_TRCENA, DEMCR_TRCENA, error) ||
            !fwp_link_read_word(core->link, core->number, DWT_CTRL, &control, error))
            return FALSE;
        /* Only some cores have this lock. */
        fwp_link_write_word(core->link, core->number, DWT_LAR, CORESIGHT_UNLOCK, NULL);
    }
    return !(control & DWT_NOCYCCNT) ||
           fwp_fail(error, FWP_ERROR_FAILED,
                    _("this core has no cycle counter (DWT_CYCCNT) to time regions by; time them "
                      "with “fwprof record sim”"));
}

/* Those that are in use may patch the flash, and stay as they are. */
static gboolean find_comparators(FwpBreakpoints *self, GError **error)
{
    const FwpProbedCore *core = self->core;
    guint32 control = 0, setting = 0;

    if (!fwp_link_read_word(core->link, core->number, FP_CTRL, &control, error))
        return FALSE;
    self->is_version_1 = FP_REVISION(control) == 0;
    for (guint i = 0; i < FP_NUM_CODE(control); i++) {
        Comparator comparator = {FP_COMP0 + 4 * i, NOWHERE, NOWHERE};

        if (!fwp_link_read_word(core->link, core->number, comparator.location, &setting, error))
            return FALSE;
        if (!(control & FP_CTRL_ENABLE) || !(setting & FP_COMP_ENABLE))
            g_array_append_val(self->comparators, comparator);
    }
    return TRUE;
}

static gboolean fix(FwpBreakpoints *self, const GArray *fixed, guint n_spare, GError **error)
{
    for (guint i = 0; i < fixed->len; i++) {
        if (can_break_at(self, g_array_index(fixed, guint32, i)))
            continue;

        g_autofree char *place =
            fwp_program_describe(self->session->run->program, g_array_index(fixed, guint32, i));

        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("this core's breakpoints reach only the code below 0x20000000, not %s; "
                          "time it from a caller in flash, or between writes with --swo"),
                        place);
    }
    if (fixed->len + n_spare > self->comparators->len)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("these regions need %u hardware breakpoints, and the core has %u free; "
                          "time fewer at once, or use “fwprof record sim”"),
                        fixed->len + n_spare, self->comparators->len);
    fwp_breakpoints_choose(self, fixed);
    self->n_fixed = fixed->len;
    return TRUE;
}

FwpBreakpoints *fwp_breakpoints_new(FwpSession *session, const GArray *fixed, guint n_spare,
                                    GError **error)
{
    FwpBreakpoints *self = g_new(FwpBreakpoints, 1);

    *self = (FwpBreakpoints){session, session->target->cores, .overhead = -1,
                             .comparators = g_array_new(FALSE, FALSE, sizeof(Comparator))};
    if (check_counter(self, error) && find_comparators(self, error) &&
        fix(self, fixed, n_spare, error))
        return self;
    fwp_breakpoints_free(self);
    return NULL;
}

/* The comparators go first, since the core may reach one at any moment until then. */
static gboolean let_go(FwpBreakpoints *self)
{
    g_autoptr(FwpLinkBatch) batch = fwp_link_batch_new();
    FwpBreakpointLook look = {0};

    for (guint i = 0; i < self->comparators->len; i++) {
        comparator_at(self, i)->wanted = NOWHERE;
        add_write(self, batch, comparator_at(self, i)->location, 0);
    }

    guint status = fwp_link_batch_read(batch, self->core->number, DHCSR, 1);

    return run(self, batch, NULL) &&
           (!(*fwp_link_batch_words(batch, status) & DHCSR_S_HALT) ||
            identify_halt(self, &look, NULL)) &&
           resume(self, NULL) &&
           fwp_link_write_word(self->core->link, self->core->number, SCB_DFSR,
                               DFSR_HALTED | DFSR_BKPT, NULL);
}

void fwp_breakpoints_free(FwpBreakpoints *self)
{
    for (guint left = FWP_N_RESUME_TRIES; self->is_armed && !let_go(self);) {
        if (--left > 0)
            continue;
        fwp_run_warn(self->session->run, "left_halted",
                     _("the breakpoints could not be cleared, so the core may be halted; switch "
                       "the board off and on"));
        break;
    }
    g_array_unref(self->comparators);
    g_free(self);
}
