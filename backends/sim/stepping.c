/* The stretch of a run that is stepped through, and what running it again needs. */
#include "base/error.h"
#include "sim/rerun.h"
#include "sim/simulation.h"

#include <glib/gi18n.h>

#define MAX_STEPS 10000000

const FwpOption fwp_detail_option = {
    "detail",
    FWP_OPTION_TEXT,
    "FROM..TO",
    N_("Instruction detail"),
    N_("Keep every instruction between these two cycles, and then stop"),
    FWP_OPTION_ADVANCED,
};

static void keep_inputs(const FwpRun *run)
{
    static const char *const names[] = {"svd", "orti"};
    g_autofree char *folder = g_get_current_dir();

    fwp_sink_set_fact(run->sink, FWP_FACT_FOLDER, folder);
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = fwp_options_text(run->options, names[i]);
        g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
        g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;

        if (bytes)
            fwp_sink_add_input(run->sink, path, bytes);
    }
}

gboolean fwp_simulation_plan_detail(FwpSimulation *simulation, GError **error)
{
    const char *text = fwp_options_text(simulation->run->options, fwp_detail_option.name);
    g_auto(GStrv) ends = g_strsplit(text ? text : "", "..", 2);
    FwpRange *range = &simulation->detail;

    keep_inputs(simulation->run);
    *range = (FwpRange){FWP_NEVER, FWP_NEVER};
    if (!text ||
        (g_strv_length(ends) == 2 &&
         g_ascii_string_to_signed(ends[0], 10, 0, G_MAXINT64 - 1, &range->from, NULL) &&
         g_ascii_string_to_signed(ends[1], 10, range->from + 1, G_MAXINT64, &range->to, NULL)))
        return TRUE;
    return fwp_fail(error, FWP_ERROR_USAGE,
                    _("--detail: write “%s” as FROM..TO in cycles, such as 1000..5000"), text);
}

gint64 fwp_simulation_next_step(FwpSimulation *simulation)
{
    const FwpCpu *cpu = simulation->machine->cpu;
    gint64 wake_up = MIN(cpu->next_due, simulation->detail.to);

    if (simulation->n_steps++ == 0)
        fwp_profiler_begin_detail(simulation->profiler);
    if (simulation->n_steps == MAX_STEPS) {
        fwp_run_warn(simulation->run, "detail",
                     _("detail ends after %d million instructions; choose a shorter range"),
                     MAX_STEPS / 1000000);
        simulation->detail.to = cpu->time;
    }
    return MAX(cpu->time + 1, cpu->is_asleep && !cpu->needs_attention ? wake_up : 0);
}
