/* Nothing runs for each tick of a timer. Its count is worked out from the time whenever one of its
 * registers is used, and its alarm is set only for a flag that is still clear. */
#include "base/error.h"
#include "sim/target/rule.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_COMPARES 8
#define MAX_TICKS 1e18

enum {
    COUNTER,
    RATE,
    PRESCALER,
    DIVIDE,
    WIDTH,
    TOP,
    DOWN,
    WHILE,
    WRAPS,
};

enum {
    COMPARE_VALUE = 1,
    COMPARE_FLAG,
    COMPARE_RESTART,
};

typedef struct {
    FwpRule *rule;
    guint64 position;
    gboolean restarts;
} Compare;

/* The settings are copies, as of the last update. A position counts up even if the timer does
 * not. */
typedef struct {
    FwpRule rule;
    double tick; /* in cycles; infinite while it stands still */
    guint64 largest, top;
    Compare compares[MAX_COMPARES];
    guint n_compares;

    guint64 position;
    double time; /* at which it got there */
} Timer;

static guint32 choose(FwpRule *rule, guint operand, guint32 otherwise)
{
    const FwpOperand *choice = &rule->operands[operand];

    return choice->text ? choice->choices[fwp_rule_get(rule, operand)] : otherwise;
}

/* Either way between a position and a count. */
static guint64 mirror(const Timer *timer, guint64 value)
{
    return (timer->rule.operands[DOWN].text ? timer->top - value : value) & timer->largest;
}

/* A counter that is past its top runs on until it overflows. */
static guint64 ticks_to_wrap(const Timer *timer)
{
    return (timer->position <= timer->top ? timer->top : timer->largest) + 1 - timer->position;
}

static guint64 ticks_to_event(const Timer *timer)
{
    guint64 ticks = ticks_to_wrap(timer);

    for (guint i = 0; i < timer->n_compares; i++)
        if (timer->compares[i].position > timer->position)
            ticks = MIN(ticks, timer->compares[i].position - timer->position);
    return ticks;
}

static void pass_event(Timer *timer, guint64 ticks)
{
    gboolean wraps = ticks == ticks_to_wrap(timer), restarts = FALSE;

    timer->position = wraps ? 0 : timer->position + ticks;
    if (wraps)
        fwp_rule_put(&timer->rule, WRAPS, G_MAXUINT32);
    for (const Compare *compare = timer->compares; compare < timer->compares + timer->n_compares;
         compare++) {
        if (compare->position == timer->position) {
            fwp_rule_put(compare->rule, COMPARE_FLAG, G_MAXUINT32);
            restarts |= compare->restarts;
        }
    }
    if (restarts)
        timer->position = 0;
}

/* After one whole period, more of them would set no other flag. */
static void advance(Timer *timer, guint64 ticks)
{
    guint64 ticks_at_zero = 0;

    for (guint64 step; ticks >= (step = ticks_to_event(timer));) {
        pass_event(timer, step);
        ticks -= step;
        if (timer->position == 0 && ticks_at_zero > ticks)
            ticks %= ticks_at_zero - ticks;
        if (timer->position == 0)
            ticks_at_zero = ticks;
    }
    timer->position += ticks;
}

static void schedule(Timer *timer)
{
    gboolean has_clear_flag = !fwp_rule_holds(&timer->rule, WRAPS);

    for (guint i = 0; i < timer->n_compares; i++)
        has_clear_flag |= !fwp_rule_holds(timer->compares[i].rule, COMPARE_FLAG);
    fwp_rule_schedule(&timer->rule, has_clear_flag
                                        ? timer->time + (double)ticks_to_event(timer) * timer->tick
                                        : INFINITY);
}

static void catch_up(FwpRule *rule)
{
    Timer *timer = (Timer *)rule;
    double ticks = MIN(floor(((double)rule->cpu->time - timer->time) / timer->tick), MAX_TICKS);

    if (ticks < 1)
        return;
    timer->time += ticks * timer->tick;
    advance(timer, (guint64)ticks);
    fwp_rule_put(rule, COUNTER, mirror(timer, timer->position));
    schedule(timer);
}

static void fire(FwpRule *rule)
{
    catch_up(rule);
    schedule((Timer *)rule);
}

static double cycles_per_tick(FwpRule *rule)
{
    const FwpOperand *rate = &rule->operands[RATE];
    guint32 divisor = choose(rule, DIVIDE, 1);

    if (divisor == 0 || !fwp_rule_holds(rule, WHILE))
        return INFINITY;
    return (rate->text ? fwp_rule_cycles(rule, 1) / rate->quantity : 1) * divisor *
           (fwp_rule_get(rule, PRESCALER) + 1.0);
}

static void read_settings(FwpRule *rule)
{
    Timer *timer = (Timer *)rule;
    double tick = cycles_per_tick(rule);
    guint width = MIN(choose(rule, WIDTH, 32), 32);

    if (tick != timer->tick)
        timer->time = (double)rule->cpu->time;
    timer->tick = tick;
    timer->largest =
        fwp_bits_largest(rule->operands[COUNTER].bits) & ((G_GUINT64_CONSTANT(1) << width) - 1);
    timer->top =
        timer->largest & (rule->operands[TOP].text ? fwp_rule_get(rule, TOP) : G_MAXUINT32);
    timer->position = mirror(timer, fwp_rule_get(rule, COUNTER));
    for (Compare *compare = timer->compares; compare < timer->compares + timer->n_compares;
         compare++) {
        compare->position = mirror(timer, fwp_rule_get(compare->rule, COMPARE_VALUE));
        compare->restarts = fwp_rule_get(compare->rule, COMPARE_RESTART) != 0;
    }
    schedule(timer);
}

static gboolean start_timer(FwpRule *rule, GError **error)
{
    ((Timer *)rule)->tick = INFINITY;
    fwp_rule_expect(rule, COUNTER, FWP_CHANGES_UNSEEN);
    fwp_rule_expect(rule, WRAPS, FWP_CHANGES_ON_ALARM);
    return TRUE;
}

const FwpRuleType fwp_timer_rule = {
    {"timer",
     {
         FWP_BITS_SLOT(NULL, "COUNTER"),
         {FWP_OPERAND_FREQUENCY, "rate", "HZ"},
         FWP_BITS_SLOT("prescaler", "BITS"),
         {FWP_OPERAND_CHOICE, "divide", "BITS N,N…"},
         {FWP_OPERAND_CHOICE, "width", "BITS N,N…"},
         FWP_BITS_SLOT("top", "BITS"),
         {FWP_OPERAND_SWITCH, "down"},
         FWP_BITS_SLOT("while", "BITS"),
         FWP_BITS_SLOT("wraps", "FLAG"),
     }},
    sizeof(Timer),
    .start = start_timer,
    .refresh = catch_up,
    .update = read_settings,
    .fire = fire,
};

static gboolean start_compare(FwpRule *rule, GError **error)
{
    Timer *timer = (Timer *)fwp_rule_find(rule, &fwp_timer_rule, rule->operands[COUNTER].bits);

    if (!timer || timer->n_compares == MAX_COMPARES)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s has no timer to compare; put up to %d of these after its “timer” "
                          "line"),
                        rule->operands[COUNTER].text, MAX_COMPARES);
    timer->compares[timer->n_compares++].rule = rule;
    for (guint i = COMPARE_VALUE; i <= COMPARE_RESTART; i++)
        fwp_rule_listen(&timer->rule, rule->operands[i].bits);
    fwp_rule_expect(rule, COMPARE_FLAG, FWP_CHANGES_ON_ALARM);
    read_settings(&timer->rule);
    return TRUE;
}

const FwpRuleType fwp_compare_rule = {
    {"compare",
     {FWP_BITS_SLOT(NULL, "COUNTER"), FWP_BITS_SLOT(NULL, "VALUE"), FWP_BITS_SLOT(NULL, "FLAG"),
      FWP_BITS_SLOT("restart", "BITS")}},
    .start = start_compare,
};
