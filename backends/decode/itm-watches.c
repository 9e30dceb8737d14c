/* One access gives up to two packets: the PC or the data's address, and then the value. */
#include "decode/itm-watches.h"

/* A comparator over a range gets a variable for each address, up to this many. */
#define MAX_ADDRESSES 64

typedef struct {
    guint number;
    const FwpVariable *variable;
    FwpSinkTrack *named_values, *plain_values, *matches;
    GHashTable *values_by_address;

    /* The packet that waits for a value. */
    gboolean is_waiting;
    FwpItmPacket first;
    gint64 time;
    FwpKey frame;
} Comparator;

struct FwpItmWatches {
    FwpSink *sink;
    guint core;
    Comparator comparators[FWP_ITM_N_COMPARATORS];
};

static char *comparator_name(const Comparator *comparator)
{
    return g_strdup_printf("comparator %u", comparator->number);
}

static gboolean waits_with(const Comparator *comparator, FwpItmKind kind)
{
    return comparator->is_waiting && comparator->first.kind == kind;
}

static FwpKey waiting_site(FwpItmWatches *watches, const Comparator *comparator)
{
    FwpSite site = {.kind = FWP_SITE_UNKNOWN, .frame = comparator->frame};

    if (waits_with(comparator, FWP_ITM_DATA_PC)) {
        site.kind = FWP_SITE_SAMPLE;
        site.address = comparator->first.value & ~1U;
    }
    return fwp_sink_site(watches->sink, &site);
}

static void record_match(FwpItmWatches *watches, Comparator *comparator)
{
    if (!comparator->is_waiting)
        return;
    if (!comparator->matches) {
        g_autofree char *name = comparator_name(comparator);
        FwpTrackInfo info = {FWP_TRACK_EVENT, name, name, .core = watches->core};

        comparator->matches = fwp_sink_add_track(watches->sink, &info);
    }
    fwp_sink_append(comparator->matches,
                    (FwpRow){comparator->time, 0, waiting_site(watches, comparator), 1, 1});
    comparator->is_waiting = FALSE;
}

/* Takes @name. */
static FwpSinkTrack *add_unsigned(FwpItmWatches *watches, char *name)
{
    FwpVariable variable = {.name = name, .size = sizeof(guint32)};
    FwpSinkTrack *track =
        fwp_sink_add_variable(watches->sink, &variable, watches->core, FWP_QUALITY_EXACT);

    g_free(name);
    return track;
}

static FwpSinkTrack *find_unnamed_track(FwpItmWatches *watches, Comparator *comparator)
{
    if (waits_with(comparator, FWP_ITM_DATA_ADDRESS)) {
        guint address = comparator->first.value;
        GHashTable *tracks = comparator->values_by_address;
        FwpSinkTrack *track = g_hash_table_lookup(tracks, GUINT_TO_POINTER(address));

        if (!track && g_hash_table_size(tracks) < MAX_ADDRESSES) {
            g_autofree char *name = comparator_name(comparator);

            track = add_unsigned(watches, g_strdup_printf("%s at 0x%04x", name, address));
            g_hash_table_insert(tracks, GUINT_TO_POINTER(address), track);
        }
        if (track)
            return track;
    }
    if (!comparator->plain_values)
        comparator->plain_values = add_unsigned(watches, comparator_name(comparator));
    return comparator->plain_values;
}

/* An access to a part of the variable, or to its neighbour, is no reading of it. */
static gboolean reads_variable(const Comparator *comparator, const FwpItmPacket *packet)
{
    const FwpVariable *variable = comparator->variable;

    if (!variable || packet->size < variable->size)
        return FALSE;
    if (!waits_with(comparator, FWP_ITM_DATA_ADDRESS))
        return TRUE;
    return variable->address % (G_GUINT64_CONSTANT(1) << 8 * comparator->first.size) ==
           comparator->first.value;
}

static void record_value(FwpItmWatches *watches, Comparator *comparator, gint64 time,
                         const FwpItmPacket *packet)
{
    gboolean has_writer =
        packet->kind == FWP_ITM_DATA_WRITE && waits_with(comparator, FWP_ITM_DATA_PC);
    FwpKey site = has_writer ? waiting_site(watches, comparator) : 0;

    if (reads_variable(comparator, packet)) {
        if (!comparator->named_values)
            comparator->named_values = fwp_sink_add_variable(watches->sink, comparator->variable,
                                                             watches->core, FWP_QUALITY_EXACT);
        fwp_sink_append_reading(
            comparator->named_values, time, site,
            fwp_variable_decode(comparator->variable, (const guint8 *)&packet->value));
    } else {
        fwp_sink_append_reading(find_unnamed_track(watches, comparator), time, site, packet->value);
    }
    comparator->is_waiting = FALSE;
}

FwpItmWatches *fwp_itm_watches_new(FwpSink *sink, guint core, const FwpVariable *const *variables)
{
    FwpItmWatches *watches = g_new(FwpItmWatches, 1);

    watches->sink = sink;
    watches->core = core;
    for (guint i = 0; i < FWP_ITM_N_COMPARATORS; i++) {
        watches->comparators[i] = (Comparator){
            .number = i,
            .variable = variables[i],
            .values_by_address = g_hash_table_new(NULL, NULL),
        };
    }
    return watches;
}

void fwp_itm_watches_free(FwpItmWatches *watches)
{
    for (guint i = 0; i < FWP_ITM_N_COMPARATORS; i++)
        g_hash_table_unref(watches->comparators[i].values_by_address);
    g_free(watches);
}

void fwp_itm_watches_take(FwpItmWatches *watches, gint64 time, FwpKey frame,
                          const FwpItmPacket *packet)
{
    Comparator *comparator = &watches->comparators[packet->id];

    if (packet->kind == FWP_ITM_DATA_READ || packet->kind == FWP_ITM_DATA_WRITE) {
        record_value(watches, comparator, time, packet);
        return;
    }
    record_match(watches, comparator);
    comparator->is_waiting = TRUE;
    comparator->first = *packet;
    comparator->time = time;
    comparator->frame = frame;
}

void fwp_itm_watches_flush(FwpItmWatches *watches)
{
    for (guint i = 0; i < FWP_ITM_N_COMPARATORS; i++)
        record_match(watches, &watches->comparators[i]);
}

void fwp_itm_watches_forget(FwpItmWatches *watches)
{
    for (guint i = 0; i < FWP_ITM_N_COMPARATORS; i++)
        watches->comparators[i].is_waiting = FALSE;
}
