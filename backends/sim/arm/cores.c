/* The figures are from the instruction summaries in Arm's Technical Reference Manuals: DDI 0432 for
 * the Cortex-M0, DDI 0484 for the M0+ and DDI 0337 for the M3. docs/simulator.md says what was
 * chosen where a manual gives a range. */
#include "sim/arm/cores.h"

#include "base/error.h"

#include <glib/gi18n.h>

static const FwpArmCore cortex_m0 = {
    .model = {"cortex-m0", &fwp_arm_architecture},
    .features = FWP_ARM_BASELINE,
    .cpuid = 0x410cc200,
    .n_interrupts = 32,
    .priority_bits = 2,
    .timing =
        {
            .load_store = 2,
            .pipelined_load = 2,
            .branch = 3,
            .call = 4,
            .indirect_branch = 3,
            .loaded_branch = 3,
            .special_register = 4,
            .barrier = 4,
            .instruction_barrier = 4,
            .wait = 2,
            .exception_entry = 16,
            .exception_return = 10,
            .tail_chain = 6,
        },
};

static const FwpArmCore cortex_m0plus = {
    .model = {"cortex-m0plus", &fwp_arm_architecture},
    .features = FWP_ARM_UNPRIVILEGED,
    .cpuid = 0x410cc601,
    .n_interrupts = 32,
    .priority_bits = 2,
    .timing =
        {
            .load_store = 2,
            .pipelined_load = 2,
            .branch = 2,
            .call = 3,
            .indirect_branch = 2,
            .loaded_branch = 2,
            .special_register = 3,
            .barrier = 3,
            .instruction_barrier = 3,
            .wait = 2,
            .exception_entry = 15,
            .exception_return = 10,
            .tail_chain = 6,
        },
};

static const FwpArmCore cortex_m3 = {
    .model = {"cortex-m3", &fwp_arm_architecture},
    .features = FWP_ARM_MAINLINE | FWP_ARM_UNPRIVILEGED,
    .cpuid = 0x412fc231,
    .n_interrupts = 240,
    .priority_bits = 8,
    .timing =
        {
            .load_store = 2,
            .pipelined_load = 1,
            .branch = 2,
            .call = 2,
            .indirect_branch = 3,
            .loaded_branch = 3,
            .table_branch = 5,
            .multiply_add = 2,
            .multiply_long = 4,
            .multiply_add_long = 5,
            .divide = 2,
            .special_register = 1,
            .barrier = 1,
            .instruction_barrier = 3,
            .wait = 1,
            .exception_entry = 12,
            .exception_return = 10,
            .tail_chain = 6,
        },
};

const FwpCoreModel *const fwp_arm_cores[] = {
    &cortex_m0.model,
    &cortex_m0plus.model,
    &cortex_m3.model,
    NULL,
};

/* Values of Tag_CPU_arch. */
enum {
    ARCHITECTURE_UNKNOWN = 0,
    ARCHITECTURE_V7 = 10,
    ARCHITECTURE_V6_M = 11,
    ARCHITECTURE_V6S_M = 12,
    ARCHITECTURE_V7E_M = 13,
};

const FwpCoreModel *fwp_arm_choose_core(const FwpMachine *built_for, GError **error)
{
    guint architecture = built_for->cpu_architecture;
    const char *name = built_for->cpu_name ? built_for->cpu_name : "";
    gboolean is_m_profile = built_for->cpu_profile == 'M';

    if (architecture == ARCHITECTURE_V6_M || architecture == ARCHITECTURE_V6S_M)
        return strchr(name, '+') || strstr(name, "plus") ? &cortex_m0plus.model : &cortex_m0.model;
    if (architecture == ARCHITECTURE_UNKNOWN || (architecture == ARCHITECTURE_V7 && is_m_profile))
        return &cortex_m3.model;

    if (is_m_profile)
        fwp_fail(error, FWP_ERROR_FAILED,
                 _("the firmware is built for %s, which is not simulated; build it with "
                   "-mcpu=cortex-m3, or try --cpu cortex-m3 if it uses no newer instruction"),
                 architecture == ARCHITECTURE_V7E_M ? "Armv7E-M (Cortex-M4, M7)" : "Armv8-M");
    else
        fwp_fail(error, FWP_ERROR_FAILED,
                 _("the firmware is not built for a Cortex-M; compile and link it with "
                   "-mcpu=cortex-m0 or -mcpu=cortex-m3"));
    return NULL;
}
