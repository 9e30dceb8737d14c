#include "sim/target/rule.h"

const FwpRuleType *const fwp_rule_types[] = {
    &fwp_constant_rule, &fwp_stored_rule,     &fwp_registers_rule,
    &fwp_flag_rule,     &fwp_follow_rule,     &fwp_sets_rule,
    &fwp_clears_rule,   &fwp_copies_rule,     &fwp_output_rule,
    &fwp_send_rule,     &fwp_input_rule,      &fwp_timer_rule,
    &fwp_compare_rule,  &fwp_interrupt_rule,  &fwp_periodic_rule,
    &fwp_skip_rule,     &fwp_exit_rule,       &fwp_unlocks_rule,
    &fwp_erases_rule,   &fwp_programmed_rule, NULL,
};
