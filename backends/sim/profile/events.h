/* Sums events by instruction and call path, and writes a track for each that was asked for. */
#pragma once

#include "sim/engine/meter.h"
#include "store/sink.h"

typedef struct FwpSimEvents FwpSimEvents;

/* As users write it. */
const char *fwp_sim_event_name(FwpSimEvent event);
/* Translated. */
const char *fwp_sim_event_summary(FwpSimEvent event);

FwpSimEvents *fwp_sim_events_new(FwpSink *sink, guint chosen);
void fwp_sim_events_free(FwpSimEvents *events);

/* The amounts of @site in this quantum, by FwpSimEvent, to add to until the next call. Those that
 * are sums of others are left alone, and FWP_SIM_ICACHE_HIT counts every cached instruction. */
gint64 *fwp_sim_events_at(FwpSimEvents *events, FwpKey site);
/* Returns how many rows it wrote. */
guint fwp_sim_events_flush(FwpSimEvents *events, gint64 start, gint64 end);
