#include "sim/profile/regions.h"

#include "store/regions.h"

/* After this many ends, passes are still exact, but what ran in each is estimated. */
#define QUANTUM_BUDGET 200000

struct FwpSimRegions {
    FwpCpu *cpu;
    FwpProfiler *profiler;
    FwpRegions *regions;
    GHashTable *own_breakpoints;
    guint n_quanta;
};

static void on_boundary(gpointer data)
{
    FwpSimRegions *regions = data;

    if (regions->n_quanta < QUANTUM_BUDGET || fwp_regions_stop_reason(regions->regions)) {
        regions->n_quanta++;
        fwp_cpu_stop(regions->cpu, FWP_STOP_REQUESTED);
    }
}

static void set_breakpoints(FwpSimRegions *regions, const GArray *addresses)
{
    for (guint i = 0; addresses && i < addresses->len; i++) {
        guint32 address = g_array_index(addresses, guint64, i);

        if (g_hash_table_add(regions->own_breakpoints, GUINT_TO_POINTER(address)))
            fwp_cpu_set_breakpoint(regions->cpu, address, TRUE);
    }
}

FwpSimRegions *fwp_sim_regions_new(FwpCpu *cpu, FwpProfiler *profiler, FwpSink *sink)
{
    FwpSimRegions *regions = g_new(FwpSimRegions, 1);

    *regions = (FwpSimRegions){cpu, profiler, fwp_sink_regions(sink), g_hash_table_new(NULL, NULL)};
    if (!regions->regions)
        return regions;
    for (guint i = 0; i < fwp_regions_count(regions->regions); i++) {
        set_breakpoints(regions, fwp_regions_get(regions->regions, i)->from.addresses);
        set_breakpoints(regions, fwp_regions_get(regions->regions, i)->to.addresses);
    }
    fwp_regions_listen(regions->regions, on_boundary, regions);
    return regions;
}

void fwp_sim_regions_free(FwpSimRegions *regions)
{
    if (regions->regions)
        fwp_regions_listen(regions->regions, NULL, NULL);
    g_hash_table_unref(regions->own_breakpoints);
    g_free(regions);
}

FwpStop fwp_sim_regions_run(FwpSimRegions *regions, gint64 until, FwpPrecision precision)
{
    FwpCpu *cpu = regions->cpu;

    while (fwp_cpu_run(cpu, until, precision) == FWP_STOP_BREAKPOINT) {
        if (g_hash_table_contains(regions->own_breakpoints, GUINT_TO_POINTER(cpu->pc)) &&
            !fwp_cpu_shares_breakpoint(cpu, cpu->pc))
            cpu->stop = FWP_STOP_NONE;
        fwp_core_reach(fwp_profiler_core(regions->profiler), cpu->time, cpu->pc);
        if (cpu->stop != FWP_STOP_NONE)
            break;
    }
    return cpu->stop == FWP_STOP_NONE ? FWP_STOP_TIME : cpu->stop;
}
