#include "store/regions-private.h"

#include "base/error.h"
#include "base/quantity.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct {
    FwpPassLane lane;
    FwpSinkTrack *track;
} Lane;

typedef struct {
    FwpRegion *region;
    FwpSinkTrack *abandoned;
    GArray *lanes;
    gint64 n_passes, n_abandoned;
} Kept;

struct FwpRegions {
    FwpSink *sink;
    GArray *kept;
    gint64 enough_passes;
    gboolean stops_at_miss;
    const char *stop_reason;
    void (*listener)(gpointer data);
    gpointer listener_data;
};

gboolean fwp_deadline_parse(const char *text, FwpDeadline *deadline, GError **error)
{
    guint64 ticks = 0;

    deadline->is_time = !fwp_parse_integer(text, &ticks, NULL);
    deadline->amount = (double)ticks;
    return ((!deadline->is_time || fwp_parse_time(text, &deadline->amount, NULL)) &&
            deadline->amount > 0) ||
           fwp_fail(error, FWP_ERROR_USAGE,
                    _("“%s” is not a deadline; write a time like 40us, or a number of cycles"),
                    text);
}

double fwp_deadline_ticks(FwpDeadline deadline, double hertz)
{
    /* Rounded, so that 40us at 24 MHz is 960 and not a hair under. */
    double ticks = deadline.is_time ? round(deadline.amount * hertz * 1e6) / 1e6 : deadline.amount;

    return ticks > 0 ? ticks : INFINITY;
}

gboolean fwp_region_end_is_at(const FwpRegionEnd *end, guint64 address)
{
    for (guint i = 0; end->addresses && i < end->addresses->len; i++)
        if (g_array_index(end->addresses, guint64, i) == address)
            return TRUE;
    return FALSE;
}

static void end_clear(FwpRegionEnd *end)
{
    g_clear_pointer(&end->addresses, g_array_unref);
    g_free(end->written);
}

void fwp_region_free(FwpRegion *region)
{
    end_clear(&region->from);
    end_clear(&region->to);
    g_free(region->function);
    g_free(region->name);
    g_free(region);
}

static void kept_clear(gpointer data)
{
    fwp_region_free(((Kept *)data)->region);
    g_array_unref(((Kept *)data)->lanes);
}

FwpRegions *fwp_regions_new(FwpSink *sink)
{
    FwpRegions *regions = g_new0(FwpRegions, 1);

    regions->sink = sink;
    regions->kept = g_array_new(FALSE, FALSE, sizeof(Kept));
    g_array_set_clear_func(regions->kept, kept_clear);
    return regions;
}

void fwp_regions_free(FwpRegions *regions)
{
    g_array_unref(regions->kept);
    g_free(regions);
}

void fwp_regions_add(FwpRegions *regions, FwpRegion *region)
{
    Kept kept = {region,
                 fwp_sink_add_track(regions->sink, &(FwpTrackInfo){FWP_TRACK_REGION, region->name}),
                 g_array_new(FALSE, FALSE, sizeof(Lane))};

    g_array_append_val(regions->kept, kept);
}

static Kept *kept_at(const FwpRegions *regions, guint index)
{
    return &g_array_index(regions->kept, Kept, index);
}

guint fwp_regions_count(const FwpRegions *regions)
{
    return regions->kept->len;
}

const FwpRegion *fwp_regions_get(const FwpRegions *regions, guint index)
{
    return kept_at(regions, index)->region;
}

void fwp_regions_count_passes(const FwpRegions *regions, guint index, gint64 *n_passes,
                              gint64 *n_abandoned)
{
    *n_passes = kept_at(regions, index)->n_passes;
    *n_abandoned = kept_at(regions, index)->n_abandoned;
}

void fwp_regions_stop_after(FwpRegions *regions, gint64 n_passes, gboolean at_miss)
{
    regions->enough_passes = n_passes;
    regions->stops_at_miss = at_miss;
}

const char *fwp_regions_stop_reason(const FwpRegions *regions)
{
    return regions->stop_reason;
}

void fwp_regions_listen(FwpRegions *regions, void (*listener)(gpointer data), gpointer data)
{
    regions->listener = listener;
    regions->listener_data = data;
}

void fwp_regions_notify(FwpRegions *regions)
{
    if (regions->listener)
        regions->listener(regions->listener_data);
}

static FwpSinkTrack *find_track(FwpRegions *regions, Kept *kept, FwpPassLane wanted,
                                const char *unit)
{
    for (guint i = 0; i < kept->lanes->len; i++) {
        const Lane *known = &g_array_index(kept->lanes, Lane, i);

        if (known->lane.thread == wanted.thread && known->lane.depth == wanted.depth &&
            known->lane.core == wanted.core)
            return known->track;
    }

    Lane added = {wanted,
                  fwp_sink_add_track(regions->sink,
                                     &(FwpTrackInfo){FWP_TRACK_PASSES, kept->region->name, unit,
                                                     .core = wanted.core, .thread = wanted.thread,
                                                     .depth = wanted.depth})};

    g_array_append_val(kept->lanes, added);
    return added.track;
}

static gboolean all_have_enough(const FwpRegions *regions)
{
    for (guint i = 0; i < regions->kept->len; i++)
        if (kept_at(regions, i)->n_passes < regions->enough_passes)
            return FALSE;
    return regions->enough_passes > 0;
}

void fwp_regions_add_pass(FwpRegions *regions, FwpPassLane lane, const char *unit, FwpRow row)
{
    Kept *kept = kept_at(regions, lane.region);

    /* A backend may run on a little before it hears that it should stop. */
    if (regions->stop_reason)
        return;
    if (row.value == FWP_UNMEASURED) {
        fwp_sink_append(kept->abandoned, (FwpRow){row.time + row.span, 0, row.key, 1, 0});
        kept->n_abandoned++;
        return;
    }
    fwp_sink_append(find_track(regions, kept, lane, unit), row);
    kept->n_passes++;
    if (all_have_enough(regions))
        regions->stop_reason = "passes";
    if (regions->stops_at_miss &&
        (double)row.span >
            fwp_deadline_ticks(kept->region->deadline, fwp_sink_hertz(regions->sink)))
        regions->stop_reason = "deadline";
    fwp_regions_notify(regions);
}
