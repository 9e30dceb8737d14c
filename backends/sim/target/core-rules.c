/* Rules that reach beyond the registers: to interrupts, code, flash and the end of the run. */
#include "base/error.h"
#include "sim/target/rule.h"

#include <glib/gi18n.h>

#define SEMIHOSTING_EXIT 0x18
#define EXIT_NORMALLY 0x20026
#define EXIT_WITH_ERROR 0x20023
#define LARGEST_PAGE 0x40000

static gboolean check_interrupt(const FwpRule *rule, guint32 number, GError **error)
{
    FwpCpu *cpu = rule->cpu;

    if (number >= FWP_MAX_INTERRUPTS ||
        !cpu->core->architecture->drive_interrupt(cpu, number, FALSE))
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s has no interrupt %u; check the number and the core"), cpu->core->name,
                        number);
    return TRUE;
}

/* Several rules may hold one line. */
static void hold_line(FwpCpu *cpu, guint32 number, gboolean is_held)
{
    guint *n_holders = &cpu->interrupt_holders[number];

    *n_holders += is_held ? 1 : -1;
    if (*n_holders == (is_held ? 1 : 0))
        cpu->core->architecture->drive_interrupt(cpu, number, is_held);
}

enum {
    FLAGS,
    ENABLES,
    NUMBER,
};

typedef struct {
    FwpRule rule;
    guint32 number;
    gboolean is_held;
} Interrupt;

static gboolean start_interrupt(FwpRule *rule, GError **error)
{
    const FwpPeripheral *peripheral = &rule->statement->peripheral;
    const FwpOperand *number = &rule->operands[NUMBER];

    if (!number->text && !peripheral->has_interrupt)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("the interrupt has no number; add “number N” here, or “interrupt N” to "
                          "its peripheral"));
    ((Interrupt *)rule)->number = number->text ? number->number : peripheral->interrupt;
    return check_interrupt(rule, ((Interrupt *)rule)->number, error);
}

static void update_interrupt(FwpRule *rule)
{
    Interrupt *interrupt = (Interrupt *)rule;
    guint32 enables = rule->operands[ENABLES].text ? fwp_rule_get(rule, ENABLES) : G_MAXUINT32;
    gboolean is_held = (fwp_rule_get(rule, FLAGS) & enables) != 0;

    if (is_held != interrupt->is_held)
        hold_line(rule->cpu, interrupt->number, is_held);
    interrupt->is_held = is_held;
}

const FwpRuleType fwp_interrupt_rule = {
    {"interrupt",
     {FWP_BITS_SLOT(NULL, "FLAGS"),
      {FWP_OPERAND_BITS, NULL, "ENABLES", TRUE},
      {FWP_OPERAND_NUMBER, "number", "N"}}},
    sizeof(Interrupt),
    .start = start_interrupt,
    .update = update_interrupt,
};

enum {
    PERIODIC_NUMBER,
    PERIOD,
    PERIODIC_WHILE,
    PERIODIC_THEN,
};

typedef struct {
    FwpRule rule;
    double due; /* with its fraction, so that the period does not drift */
} Periodic;

static gboolean start_periodic(FwpRule *rule, GError **error)
{
    if (fwp_rule_cycles(rule, rule->operands[PERIOD].quantity) < 1)
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s is less than a cycle; give a longer time"),
                        rule->operands[PERIOD].text);
    fwp_rule_expect(rule, PERIODIC_THEN, FWP_CHANGES_ON_ALARM);
    return check_interrupt(rule, rule->operands[PERIODIC_NUMBER].number, error);
}

static void wait_period(FwpRule *rule, double from)
{
    ((Periodic *)rule)->due = from + fwp_rule_cycles(rule, rule->operands[PERIOD].quantity);
    fwp_rule_schedule(rule, ((Periodic *)rule)->due);
}

static void update_periodic(FwpRule *rule)
{
    if (!fwp_rule_holds(rule, PERIODIC_WHILE))
        fwp_rule_schedule(rule, G_MAXDOUBLE);
    else if (rule->alarm.due == FWP_NEVER)
        wait_period(rule, (double)rule->cpu->time);
}

static void fire_periodic(FwpRule *rule)
{
    fwp_rule_put(rule, PERIODIC_THEN, G_MAXUINT32);
    hold_line(rule->cpu, rule->operands[PERIODIC_NUMBER].number, TRUE);
    hold_line(rule->cpu, rule->operands[PERIODIC_NUMBER].number, FALSE);
    wait_period(rule, ((Periodic *)rule)->due);
}

const FwpRuleType fwp_periodic_rule = {
    {"periodic",
     {{FWP_OPERAND_NUMBER, NULL, "INTERRUPT"},
      {FWP_OPERAND_TIME, NULL, "TIME"},
      FWP_BITS_SLOT("while", "BITS"),
      FWP_BITS_SLOT("then", "BITS")}},
    sizeof(Periodic),
    .start = start_periodic,
    .update = update_periodic,
    .fire = fire_periodic,
};

static gboolean start_skip(FwpRule *rule, GError **error)
{
    const FwpProgram *program = rule->surroundings->program;
    g_autoptr(GArray) places = fwp_program_find_place(program, rule->operands[0].text, error);

    for (guint i = 0; places && i < places->len; i++) {
        guint64 address = g_array_index(places, guint64, i);
        const FwpBody *body = fwp_program_body_at(program, address);

        if (body && body->address != address)
            return fwp_fail(error, FWP_ERROR_FAILED,
                            _("%s is inlined in %s, or is no function; skip that instead, or make "
                              "it noinline"),
                            rule->operands[0].text, body->function->name);
        if (!body || !body->is_part)
            fwp_cpu_skip_function(rule->cpu, address, rule->operands[1].number);
    }
    return places != NULL;
}

const FwpRuleType fwp_skip_rule = {
    {"skip", {{FWP_OPERAND_WORD, NULL, "FUNCTION"}, {FWP_OPERAND_NUMBER, NULL, "RESULT", TRUE}}},
    .start = start_skip,
};

static void end_run(FwpRule *rule, guint32 value)
{
    const FwpHost *host = &rule->cpu->host;

    host->call(host->data, SEMIHOSTING_EXIT,
               value == rule->operands[1].number ? EXIT_NORMALLY : EXIT_WITH_ERROR);
}

const FwpRuleType fwp_exit_rule = {
    {"exit", {FWP_BITS_SLOT(NULL, "BITS"), {FWP_OPERAND_NUMBER, NULL, "SUCCESS"}}},
    .write = end_run,
};

static void unlock(FwpRule *rule)
{
    rule->cpu->memory->is_rom_unlocked = fwp_rule_holds(rule, 0);
}

const FwpRuleType fwp_unlocks_rule = {
    {"unlocks", {FWP_BITS_SLOT(NULL, "BITS")}},
    .update = unlock,
};

static gboolean start_erase(FwpRule *rule, GError **error)
{
    guint32 size = rule->operands[1].number;

    if (size == 0 || size > LARGEST_PAGE)
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s is no size of a page; give up to %dK"),
                        rule->operands[1].text, LARGEST_PAGE >> 10);
    return TRUE;
}

static void erase(FwpRule *rule, guint32 address)
{
    FwpMemory *memory = rule->cpu->memory;
    guint32 size = rule->operands[1].number, page = address - address % size;

    if (!fwp_memory_holds(memory, page, size))
        return;
    for (guint32 i = 0; i < size; i++)
        fwp_memory_store(memory, page + i, 1, G_MAXUINT8);
}

const FwpRuleType fwp_erases_rule = {
    {"erases", {FWP_BITS_SLOT(NULL, "BITS"), {FWP_OPERAND_NUMBER, NULL, "PAGE-SIZE"}}},
    .start = start_erase,
    .write = erase,
};

static gboolean program_word(FwpRule *rule, GError **error)
{
    FwpMemory *memory = rule->cpu->memory;
    guint32 address = rule->operands[0].number, old;

    if (!fwp_memory_holds(memory, address, sizeof old))
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s is not in flash; add a “flash” line"),
                        rule->operands[0].text);
    memcpy(&old, memory->bytes + address, sizeof old);
    if (old == G_MAXUINT32)
        memcpy(memory->bytes + address, &rule->operands[1].number, sizeof old);
    return TRUE;
}

const FwpRuleType fwp_programmed_rule = {
    {"programmed", {{FWP_OPERAND_NUMBER, NULL, "ADDRESS"}, {FWP_OPERAND_NUMBER, NULL, "VALUE"}}},
    .start = program_word,
};
