#include "tables/profile.h"

#include "program/instructions.h"
#include "store/query.h"
#include "tables/filter.h"

typedef enum {
    TAKE_COUNTS = 1 << 0,
    TAKE_AMOUNTS = 1 << 1,
} Take;

/* A processor trace's counts are exact even where its cycles are shared out. */
static gboolean counts_instructions(const FwpTrackInfo *info)
{
    return fwp_track_is_traced(info) || (info->quality == FWP_QUALITY_EXACT &&
                                         g_strcmp0(info->name, FWP_EXECUTION_BY_FRAME) != 0);
}

static void add_track(FwpProfile *profile, const FwpTrack *track, const FwpFilter *filter,
                      Take take)
{
    const FwpSnapshot *snapshot = profile->snapshot;
    const FwpTrackInfo *info = fwp_track_info(track);
    gboolean cut = FALSE;
    g_autoptr(GArray) totals = fwp_filter_totals(filter, track, &cut);

    for (guint i = 0; i < totals->len; i++) {
        const FwpTotal *total = &g_array_index(totals, FwpTotal, i);
        FwpCost cost = {fwp_snapshot_site(snapshot, total->key), info->core,
                        take & TAKE_COUNTS ? total->count : 0,
                        take & TAKE_AMOUNTS ? total->clipped : 0};

        if ((cost.count || cost.amount) &&
            fwp_filter_has_thread(filter, snapshot, fwp_site_thread(snapshot, cost.site))) {
            g_array_append_val(profile->costs, cost);
            profile->total += cost.amount;
        }
    }
    if (take & TAKE_COUNTS) {
        profile->is_counted &= counts_instructions(info);
        profile->lacks_conditions |= fwp_track_lacks_conditions(info);
    }
    profile->is_exclusive |= g_strcmp0(info->name, FWP_EXECUTION_EXCLUSIVE) == 0;
    if (take & TAKE_AMOUNTS) {
        profile->unit = info->unit;
        profile->quality = MAX(profile->quality, cut ? FWP_QUALITY_ESTIMATED : info->quality);
    }
}

FwpProfile *fwp_profile_new(const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    FwpProfile *profile = g_new0(FwpProfile, 1);
    g_autoptr(GPtrArray) executions = fwp_filter_tracks(filter, snapshot, FWP_TRACK_EXECUTION);
    g_autoptr(GPtrArray) events = fwp_filter_tracks(filter, snapshot, FWP_TRACK_EVENT);
    gboolean is_of_threads = g_strcmp0(filter->event, FWP_EVENT_THREADS) == 0;

    profile->snapshot = snapshot;
    profile->costs = g_array_new(FALSE, FALSE, sizeof(FwpCost));
    profile->is_counted = executions->len > 0;
    for (guint i = 0; i < executions->len && !is_of_threads; i++)
        add_track(profile, executions->pdata[i], filter,
                  filter->event ? TAKE_COUNTS : TAKE_COUNTS | TAKE_AMOUNTS);
    for (guint i = 0; i < events->len && filter->event; i++)
        if (g_strcmp0(fwp_track_info(events->pdata[i])->name, filter->event) == 0)
            add_track(profile, events->pdata[i], filter, TAKE_AMOUNTS);
    if (filter->event && !is_of_threads)
        profile->unit = filter->event;
    return profile;
}

void fwp_profile_free(FwpProfile *profile)
{
    g_array_unref(profile->costs);
    g_free(profile);
}

/* While the shares are listed, each one's amount holds its weight. */
static void add_share(GArray *shares, guint64 address, guint weight)
{
    g_array_append_vals(shares, &(FwpShare){.address = address, .amount = weight}, 1);
}

static void list_instructions(const FwpSnapshot *snapshot, const FwpSite *site, GArray *shares)
{
    const FwpProgram *program = fwp_snapshot_program(snapshot);
    gsize n_steps = 0;
    const guint8 *steps = fwp_snapshot_bytes(snapshot, site->steps, &n_steps);
    guint64 address = site->address;

    for (gsize i = 0; i + 1 < n_steps; address += steps[i], i += 2)
        add_share(shares, address, steps[i + 1]);

    /* Only a stretch that is longer than any one instruction is worth disassembling for. */
    if (!shares->len && site->size > 2 && site->kind != FWP_SITE_SAMPLE) {
        guint n_instructions = 0;
        const FwpInstruction *instructions = fwp_program_instructions(program, &n_instructions);

        for (guint i = fwp_program_find_instruction(program, address);
             i < n_instructions && instructions[i].address < address + site->size; i++)
            add_share(shares, MAX(instructions[i].address, address), 1);
    }
    if (!shares->len)
        add_share(shares, address, 1);
}

void fwp_profile_share(const FwpProfile *profile, const FwpCost *cost, GArray *shares)
{
    gint64 weight_left = 0, amount_left = cost->amount;

    list_instructions(profile->snapshot, cost->site, g_array_set_size(shares, 0));

    FwpShare *first = (FwpShare *)shares->data, *last = first + shares->len - 1;

    for (const FwpShare *share = first; share <= last; share++)
        weight_left += share->amount;
    for (FwpShare *share = first; share <= last; share++) {
        gint64 weight = share->amount;

        share->count = cost->site->kind == FWP_SITE_SKIPPED ? 0 : cost->count;
        share->amount = weight == weight_left
                            ? amount_left
                            : amount_left / weight_left * weight +
                                  amount_left % weight_left * weight / weight_left;
        amount_left -= share->amount;
        weight_left -= weight;
    }
    if (cost->site->kind == FWP_SITE_NOT_TAKEN || cost->site->kind == FWP_SITE_SKIPPED)
        last->not_taken = cost->count;
}
