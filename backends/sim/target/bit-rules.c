/* Rules that only tie bits to values and to each other. */
#include "base/error.h"
#include "sim/target/rule.h"

#include <glib/gi18n.h>

enum {
    BITS,
    OTHER, /* a value, a source or a destination */
    THIRD,
};

static gboolean start_stored(FwpRule *rule, GError **error)
{
    const FwpOperand *bits = &rule->operands[BITS], *value = &rule->operands[OTHER];

    if (value->number > fwp_bits_largest(bits->bits))
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s does not fit in %s; count the value from the lowest of those bits"),
                        value->text, bits->text);
    fwp_rule_describe(rule, BITS, FWP_BITS_STORED);
    if (value->text)
        fwp_rule_put(rule, BITS, value->number);
    return TRUE;
}

const FwpRuleType fwp_stored_rule = {
    {"stored", {FWP_BITS_SLOT(NULL, "BITS"), {FWP_OPERAND_NUMBER, NULL, "VALUE", TRUE}}},
    .start = start_stored,
};

static gboolean start_constant(FwpRule *rule, GError **error)
{
    if (!start_stored(rule, error))
        return FALSE;
    fwp_rule_describe(rule, BITS, FWP_BITS_CONSTANT);
    return TRUE;
}

const FwpRuleType fwp_constant_rule = {
    {"constant", {FWP_BITS_SLOT(NULL, "BITS"), {FWP_OPERAND_NUMBER, NULL, "VALUE"}}},
    .start = start_constant,
};

static gboolean start_registers(FwpRule *rule, GError **error)
{
    fwp_rule_add_registers(rule, rule->operands[0].number, rule->operands[1].number);
    return TRUE;
}

const FwpRuleType fwp_registers_rule = {
    {"registers", {{FWP_OPERAND_NUMBER, NULL, "ADDRESS"}, {FWP_OPERAND_NUMBER, NULL, "SIZE"}}},
    .start = start_registers,
};

static gboolean start_flag(FwpRule *rule, GError **error)
{
    fwp_rule_describe(rule, BITS, FWP_BITS_CLEARABLE);
    return TRUE;
}

const FwpRuleType fwp_flag_rule = {
    {"flag", {FWP_BITS_SLOT(NULL, "BITS")}},
    .start = start_flag,
};

static gboolean start_driven(FwpRule *rule, GError **error)
{
    fwp_rule_describe(rule, BITS, FWP_BITS_DRIVEN);
    return TRUE;
}

/* One bit stands for all the bits of operand @to. */
static guint32 widen(const FwpRule *rule, guint from, guint to, guint32 value)
{
    if (fwp_bits_largest(rule->operands[from].bits) != 1)
        return value;
    return value ? fwp_bits_largest(rule->operands[to].bits) : 0;
}

static void follow(FwpRule *rule)
{
    guint32 value = widen(rule, OTHER, BITS, fwp_rule_get(rule, OTHER));

    fwp_rule_put(rule, BITS, rule->operands[THIRD].text ? ~value : value);
}

const FwpRuleType fwp_follow_rule = {
    {"follow",
     {FWP_BITS_SLOT(NULL, "BITS"),
      FWP_BITS_SLOT(NULL, "SOURCE"),
      {FWP_OPERAND_SWITCH, "inverted"}}},
    .start = start_driven,
    .refresh = follow,
    .update = follow,
};

static gboolean start_trigger(FwpRule *rule, GError **error)
{
    fwp_rule_expect(rule, OTHER, 0);
    return start_driven(rule, error);
}

static void set(FwpRule *rule, guint32 value)
{
    fwp_rule_put(rule, OTHER, fwp_rule_get(rule, OTHER) | widen(rule, BITS, OTHER, value));
}

const FwpRuleType fwp_sets_rule = {
    {"sets", {FWP_BITS_SLOT(NULL, "TRIGGER"), FWP_BITS_SLOT(NULL, "BITS")}},
    .start = start_trigger,
    .write = set,
};

static void clear(FwpRule *rule, guint32 value)
{
    fwp_rule_put(rule, OTHER, fwp_rule_get(rule, OTHER) & ~widen(rule, BITS, OTHER, value));
}

const FwpRuleType fwp_clears_rule = {
    {"clears", {FWP_BITS_SLOT(NULL, "TRIGGER"), FWP_BITS_SLOT(NULL, "BITS")}},
    .start = start_trigger,
    .write = clear,
};

static void copy(FwpRule *rule, guint32 value)
{
    if (value)
        fwp_rule_put(rule, THIRD, fwp_rule_get(rule, OTHER));
}

const FwpRuleType fwp_copies_rule = {
    {"copies",
     {FWP_BITS_SLOT(NULL, "TRIGGER"), FWP_BITS_SLOT(NULL, "SOURCE"), FWP_BITS_SLOT(NULL, "BITS")}},
    .start = start_trigger,
    .write = copy,
};
