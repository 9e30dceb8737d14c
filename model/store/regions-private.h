/* What the regions' bookkeeping (regions.c) offers the sink and the tracker (tracker-regions.c). */
#pragma once

#include "store/regions.h"

/* Where a pass goes: passes on one track never overlap. */
typedef struct {
    guint region, core;
    FwpKey thread;
    guint depth;
} FwpPassLane;

FwpRegions *fwp_regions_new(FwpSink *sink);
void fwp_regions_free(FwpRegions *regions);
void fwp_regions_add(FwpRegions *regions, FwpRegion *region);

void fwp_regions_notify(FwpRegions *regions);
/* @row's value is the net time, or unmeasured for a pass that was abandoned. */
void fwp_regions_add_pass(FwpRegions *regions, FwpPassLane lane, const char *unit, FwpRow row);
