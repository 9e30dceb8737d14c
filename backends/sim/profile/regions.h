/* Regions in the simulator: breakpoints at their ends, and quanta that close with their passes. */
#pragma once

#include "sim/profile/profiler.h"

typedef struct FwpSimRegions FwpSimRegions;

/* Call it after every other breakpoint is set. @sink may have no regions. */
FwpSimRegions *fwp_sim_regions_new(FwpCpu *cpu, FwpProfiler *profiler, FwpSink *sink);
void fwp_sim_regions_free(FwpSimRegions *regions);

/* fwp_cpu_run(), going on past the breakpoints that are only the regions'. */
FwpStop fwp_sim_regions_run(FwpSimRegions *regions, gint64 until, FwpPrecision precision);
