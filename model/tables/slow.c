#include "tables/slow.h"

#include "tables/builder.h"
#include "tables/filter.h"
#include "tables/profile.h"

#include <glib/gi18n.h>

#define FEW_SAMPLES 100

enum {
    REGION,
    KIND,
    FUNCTION,
    FILE_NAME,
    LINE,
    THREAD,
    SLOW,
    MEDIAN,
    EXTRA,
    EXTRA_PERCENT,
    UNIT,
    NOTE,
    N_COLUMNS
};

static const FwpColumn columns[] = {
    [REGION] = {"region", N_("Region"), FWP_COLUMN_TEXT},
    [KIND] = {"kind", N_("Kind"), FWP_COLUMN_TEXT},
    [FUNCTION] = {"function", N_("Function"), FWP_COLUMN_TEXT},
    [FILE_NAME] = {"file", N_("File"), FWP_COLUMN_PATH},
    [LINE] = {"line", N_("Line"), FWP_COLUMN_ORDINAL},
    [THREAD] = {"thread", N_("Thread"), FWP_COLUMN_TEXT},
    [SLOW] = {"slow", N_("Slow pass"), FWP_COLUMN_NUMBER},
    [MEDIAN] = {"median", N_("Median pass"), FWP_COLUMN_NUMBER},
    [EXTRA] = {"extra", N_("Extra"), FWP_COLUMN_NUMBER},
    [EXTRA_PERCENT] = {"extra_percent", N_("Share of extra"), FWP_COLUMN_PERCENT},
    [UNIT] = {"unit", N_("Unit"), FWP_COLUMN_TEXT},
    [NOTE] = {"note", N_("Note"), FWP_COLUMN_TEXT},
};

typedef struct {
    GArray *nets;
    gint64 median_net;
    FwpPass slow, median;
} Search;

static void find_slowest(const FwpPass *pass, gpointer data)
{
    Search *search = data;

    g_array_append_val(search->nets, pass->net);
    if (!search->slow.info || pass->net > search->slow.net ||
        (pass->net == search->slow.net && pass->gross > search->slow.gross))
        search->slow = *pass;
}

/* Of the passes with the median's net length, the one least pre-empted shows the code best. */
static void find_median(const FwpPass *pass, gpointer data)
{
    Search *search = data;

    if (pass->net == search->median_net &&
        (!search->median.info || pass->gross < search->median.gross))
        search->median = *pass;
}

static gboolean find_numbered(const FwpSnapshot *snapshot, const FwpFilter *filter,
                              const char *region, FwpPass *pass)
{
    g_autoptr(GPtrArray) tracks = fwp_region_tracks(snapshot, &FWP_FILTER_ALL, region);
    g_autoptr(FwpRows) rows = fwp_rows_new(tracks, 0, FWP_FORWARDS);
    const FwpTrack *track = NULL;
    guint64 number = 0;

    for (const FwpRow *row; (row = fwp_rows_next(rows, &track));) {
        if (++number == filter->pass) {
            *pass = fwp_pass_measure(snapshot, filter, fwp_track_info(track), row, NULL);
            return TRUE;
        }
    }
    return FALSE;
}

gboolean fwp_region_find_passes(const FwpSnapshot *snapshot, const FwpFilter *filter,
                                const char *region, FwpPass *slow, FwpPass *median)
{
    g_autoptr(GArray) nets = g_array_new(FALSE, FALSE, sizeof(gint64));
    Search search = {nets};

    fwp_region_visit(snapshot, filter, region, find_slowest, &search);
    if (!nets->len)
        return FALSE;
    search.median_net = fwp_select_rank((gint64 *)nets->data, nets->len, (nets->len - 1) / 2);
    fwp_region_visit(snapshot, filter, region, find_median, &search);
    *slow = search.slow;
    *median = search.median;
    return median->info && (!filter->pass || find_numbered(snapshot, filter, region, slow));
}

/* A function, or one of its lines, as run by one thread. */
typedef struct {
    FwpFunctionId function;
    guint file, line; /* the line is 0 for a whole function */
    FwpKey thread;
    gint64 amounts[2]; /* in the slow pass and the median one */
} Part;

typedef struct {
    const FwpSnapshot *snapshot;
    GHashTable *known;
    GPtrArray *parts;
    gint64 totals[2];
    const char *unit;
} Comparison;

static guint hash_part(gconstpointer data)
{
    const Part *part = data;

    return (guint)part->function * 31 + part->line * 1009 + part->thread;
}

static gboolean parts_equal(gconstpointer left, gconstpointer right)
{
    const Part *a = left, *b = right;

    return a->function == b->function && a->file == b->file && a->line == b->line &&
           a->thread == b->thread;
}

static void add_amount(Comparison *comparison, Part wanted, guint side, gint64 amount)
{
    Part *part = g_hash_table_lookup(comparison->known, &wanted);

    if (!part) {
        part = g_memdup2(&wanted, sizeof(wanted));
        g_hash_table_add(comparison->known, part);
        g_ptr_array_add(comparison->parts, part);
    }
    part->amounts[side] += amount;
}

static void add_code(Comparison *comparison, const GArray *shares, FwpKey thread, guint side,
                     gboolean inlines)
{
    const FwpSnapshot *snapshot = comparison->snapshot;

    for (guint i = 0; i < shares->len; i++) {
        const FwpShare *share = &g_array_index(shares, FwpShare, i);
        const FwpLineSpan *span =
            fwp_program_line_at(fwp_snapshot_program(snapshot), share->address);

        add_amount(
            comparison,
            (Part){fwp_function_id_at(snapshot, share->address, inlines), FWP_NO_INDEX, 0, thread},
            side, share->amount);
        if (span)
            add_amount(comparison,
                       (Part){fwp_function_id_at(snapshot, share->address, TRUE), span->file,
                              span->line, thread},
                       side, share->amount);
    }
}

/* Whatever ran on the core during the pass, so that pre-emption shows as a cause too. */
static FwpQuality add_pass(Comparison *comparison, const FwpFilter *filter, const FwpPass *pass,
                           guint side)
{
    const FwpSnapshot *snapshot = comparison->snapshot;
    FwpFilter during = FWP_FILTER_ALL;

    during.range = pass->range;
    during.core = pass->info->core;
    during.event = filter->event;

    g_autoptr(FwpProfile) profile = fwp_profile_new(snapshot, &during);
    g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(FwpShare));

    for (guint i = 0; i < profile->costs->len; i++) {
        const FwpCost *cost = &g_array_index(profile->costs, FwpCost, i);
        FwpKey thread = fwp_site_thread(snapshot, cost->site);

        if (fwp_site_is_code(cost->site)) {
            fwp_profile_share(profile, cost, shares);
            add_code(comparison, shares, thread, side, filter->inlines);
        } else {
            add_amount(
                comparison,
                (Part){fwp_function_id_of_site(snapshot, cost->site), FWP_NO_INDEX, 0, thread},
                side, cost->amount);
        }
    }
    comparison->totals[side] = profile->total;
    comparison->unit = profile->unit;
    return profile->quality;
}

static gint64 extra_of(const Part *part)
{
    return part->amounts[0] - part->amounts[1];
}

static int compare_parts(gconstpointer left, gconstpointer right)
{
    const Part *a = *(Part *const *)left, *b = *(Part *const *)right;

    if (!a->line != !b->line)
        return a->line ? 1 : -1;
    return (extra_of(a) < extra_of(b)) - (extra_of(a) > extra_of(b));
}

static void add_rows(FwpTable *table, const Comparison *comparison, const char *region)
{
    const gint64 *totals = comparison->totals;
    g_autofree char *note =
        g_strcmp0(comparison->unit, FWP_UNIT_SAMPLES) == 0 && totals[0] < FEW_SAMPLES
            ? g_strdup_printf(ngettext("rests on %u sample", "rests on %u samples", totals[0]),
                              (guint)totals[0])
            : NULL;

    for (guint i = 0; i < comparison->parts->len; i++) {
        const Part *part = comparison->parts->pdata[i];

        fwp_table_add_row(table, (guint64)g_str_hash(region) << 32 | hash_part(part),
                          part->function);
        fwp_table_set_text(table, REGION, region);
        fwp_table_set_text(table, KIND, part->line ? "line" : "function");
        fwp_table_set_function(table, FUNCTION, comparison->snapshot, part->function);
        fwp_table_set_place(table, FILE_NAME, LINE, comparison->snapshot, part->file, part->line);
        if (part->thread)
            fwp_table_set_text(table, THREAD,
                               fwp_snapshot_thread_name(comparison->snapshot, part->thread));
        fwp_table_set_integer(table, SLOW, part->amounts[0]);
        fwp_table_set_integer(table, MEDIAN, part->amounts[1]);
        fwp_table_set_integer(table, EXTRA, extra_of(part));
        fwp_table_set_percent(table, EXTRA_PERCENT, extra_of(part), MAX(totals[0] - totals[1], 0));
        fwp_table_set_text(table, UNIT, comparison->unit);
        fwp_table_set_text(table, NOTE,
                           note || fwp_table_quality(table) != FWP_QUALITY_ESTIMATED
                               ? note
                               : _("estimated from the time around the pass"));
    }
}

static void add_region(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter,
                       const char *region)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_part, parts_equal);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    Comparison comparison = {snapshot, known, parts};
    FwpPass passes[2];

    if (!fwp_region_find_passes(snapshot, filter, region, &passes[0], &passes[1]))
        return;
    for (guint side = 0; side < 2; side++) {
        FwpQuality quality = add_pass(&comparison, filter, &passes[side], side);

        fwp_table_set_quality(table, MAX(fwp_table_quality(table), quality));
    }
    g_ptr_array_sort(parts, compare_parts);
    add_rows(table, &comparison, region);
}

static void build(FwpTable *table, const FwpSnapshot *snapshot, const FwpFilter *filter)
{
    g_autoptr(GPtrArray) regions = fwp_snapshot_regions(snapshot);

    for (guint i = 0; i < regions->len; i++)
        if (!filter->region || g_str_equal(filter->region, regions->pdata[i]))
            add_region(table, snapshot, filter, regions->pdata[i]);
}

const FwpTableType fwp_slow_table = {
    .id = "slow",
    .title = N_("Why slow"),
    .summary = N_("A region's slowest pass beside its median one, by function and by line"),
    .columns = columns,
    .n_columns = N_COLUMNS,
    .build = build,
};
