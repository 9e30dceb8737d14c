#include "sim/profile/events.h"

#include <glib/gi18n.h>

static const struct {
    const char *name, *summary;
} kinds[FWP_SIM_N_EVENTS] = {
    [FWP_SIM_INSTRUCTIONS] = {"instructions", N_("Instructions reached")},
    [FWP_SIM_CYCLES_CPU] = {"cycles.cpu", N_("Modelled cycles without stalls")},
    [FWP_SIM_CYCLES_TOTAL] = {"cycles.total", N_("Modelled cycles with stalls")},
    [FWP_SIM_BRANCH_TAKEN] = {"branch.taken", N_("Branches taken, calls and returns included")},
    [FWP_SIM_LOAD] = {"load", N_("Reads of a word or less")},
    [FWP_SIM_STORE] = {"store", N_("Writes of a word or less")},
    [FWP_SIM_ICACHE_HIT] = {"icache.hit", N_("Instructions found in the instruction cache")},
    [FWP_SIM_ICACHE_MISS] = {"icache.miss", N_("Lines brought into the instruction cache")},
    [FWP_SIM_DCACHE_HIT] = {"dcache.hit", N_("Loads and stores found in the data cache")},
    [FWP_SIM_DCACHE_MISS] = {"dcache.miss", N_("Lines brought into the data cache")},
    [FWP_SIM_DCACHE_CONFLICT] = {"dcache.miss.conflict",
                                 N_("Misses that a fully associative cache would not have had")},
    [FWP_SIM_DCACHE_NON_CONFLICT] = {"dcache.miss.non_conflict",
                                     N_("Misses on first use, or for lack of room")},
    [FWP_SIM_STALL_ICACHE] = {"stall.icache", N_("Cycles lost to instruction cache misses")},
    [FWP_SIM_STALL_DCACHE] = {"stall.dcache", N_("Cycles lost to data cache misses")},
    [FWP_SIM_STALL_MEMORY] = {"stall.memory", N_("Cycles lost to wait states that no cache hides")},
};

typedef struct {
    FwpKey site;
    gint64 amounts[FWP_SIM_ICACHE_NO_HIT + 1];
} Sums;

struct FwpSimEvents {
    FwpSinkTrack *tracks[FWP_SIM_N_EVENTS]; /* NULL unless chosen */
    GArray *touched;                        /* of Sums */
    GArray *places;                         /* by site: 1 more than its place there, or 0 */
};

const char *fwp_sim_event_name(FwpSimEvent event)
{
    return kinds[event].name;
}

const char *fwp_sim_event_summary(FwpSimEvent event)
{
    return _(kinds[event].summary);
}

FwpSimEvents *fwp_sim_events_new(FwpSink *sink, guint chosen)
{
    FwpSimEvents *events = g_new0(FwpSimEvents, 1);

    for (guint i = 0; i < FWP_SIM_N_EVENTS; i++)
        if (chosen >> i & 1)
            events->tracks[i] = fwp_sink_add_track(
                sink, &(FwpTrackInfo){FWP_TRACK_EVENT, kinds[i].name, kinds[i].name});
    events->touched = g_array_new(FALSE, FALSE, sizeof(Sums));
    events->places = g_array_new(FALSE, TRUE, sizeof(guint));
    return events;
}

void fwp_sim_events_free(FwpSimEvents *events)
{
    g_array_unref(events->touched);
    g_array_unref(events->places);
    g_free(events);
}

gint64 *fwp_sim_events_at(FwpSimEvents *events, FwpKey site)
{
    if (site >= events->places->len)
        g_array_set_size(events->places, site + 1);

    guint *place = &g_array_index(events->places, guint, site);
    if (!*place)
        *place = g_array_append_vals(events->touched, &(Sums){site}, 1)->len;
    return g_array_index(events->touched, Sums, *place - 1).amounts;
}

static void derive(gint64 *amounts)
{
    amounts[FWP_SIM_ICACHE_HIT] -= amounts[FWP_SIM_ICACHE_NO_HIT];
    amounts[FWP_SIM_DCACHE_MISS] =
        amounts[FWP_SIM_DCACHE_CONFLICT] + amounts[FWP_SIM_DCACHE_NON_CONFLICT];
    amounts[FWP_SIM_CYCLES_TOTAL] = amounts[FWP_SIM_CYCLES_CPU] + amounts[FWP_SIM_STALL_ICACHE] +
                                    amounts[FWP_SIM_STALL_DCACHE] + amounts[FWP_SIM_STALL_MEMORY];
}

guint fwp_sim_events_flush(FwpSimEvents *events, gint64 start, gint64 end)
{
    guint n_rows = 0;

    for (guint i = 0; i < events->touched->len; i++) {
        Sums *sums = &g_array_index(events->touched, Sums, i);

        derive(sums->amounts);
        for (guint event = 0; event < FWP_SIM_N_EVENTS; event++) {
            gint64 amount = sums->amounts[event];

            if (amount > 0 && events->tracks[event]) {
                fwp_sink_append(events->tracks[event],
                                (FwpRow){start, end - start, sums->site, amount, amount});
                n_rows++;
            }
        }
        g_array_index(events->places, guint, sums->site) = 0;
    }
    g_array_set_size(events->touched, 0);
    return n_rows;
}
