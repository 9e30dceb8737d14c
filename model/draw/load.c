#include "draw/load.h"

#include "store/query.h"

#define COLUMN_PIXELS 2    /* at least, and less than twice that */
#define FEW_ROWS 768       /* a column with no more is exact at once */
#define MANY_ROWS 100000   /* with more, the totals that the store keeps are quicker */
#define DRAFT_RUNS 8       /* a draft reads this many runs of rows, spread over its column, */
#define DRAFT_RUN_ROWS 32  /* of this many rows each */
#define LARGE_SHARE 0.002F /* smaller shares are drawn as one */
#define MOST_CACHED_BYTES (64 << 20)

typedef struct {
    FwpLoadColumn column;
    guint track, pool;
    gboolean is_final; /* later snapshots cannot change it */
    gint64 end;        /* of the snapshot that it was made from */
} Entry;

/* A function that has been seen. Its rank is its place in the cache's array. */
typedef struct {
    FwpFunctionId function;
    double amount; /* in the column that is being added up */
} Tally;

struct FwpLoadCache {
    GHashTable *entries;
    gsize bytes;
    GArray *tallies;
    GHashTable *function_ranks; /* one more than the rank, by function */
    GArray *site_ranks;         /* the same by site; 0 until it is looked up */
    GArray *touched;            /* the ranks of the tallies that have an amount */
};

static guint hash_entry(gconstpointer data)
{
    const Entry *entry = data;
    guint64 middle = entry->column.range.from + entry->column.range.to;

    return (middle * 0x9e3779b97f4a7c15 >> 32) + entry->track;
}

static gboolean same_entry(gconstpointer first, gconstpointer second)
{
    const Entry *a = first, *b = second;

    return a->track == b->track && a->pool == b->pool &&
           fwp_range_equal(a->column.range, b->column.range);
}

static void free_entry(gpointer data)
{
    Entry *entry = data;

    g_free(entry->column.shares);
    g_free(entry);
}

FwpLoadCache *fwp_load_cache_new(void)
{
    FwpLoadCache *cache = g_new0(FwpLoadCache, 1);

    cache->entries = g_hash_table_new_full(hash_entry, same_entry, free_entry, NULL);
    cache->tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    cache->function_ranks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    cache->site_ranks = g_array_new(FALSE, TRUE, sizeof(guint));
    cache->touched = g_array_new(FALSE, FALSE, sizeof(guint));
    return cache;
}

void fwp_load_cache_free(FwpLoadCache *cache)
{
    g_hash_table_unref(cache->entries);
    g_array_unref(cache->tallies);
    g_hash_table_unref(cache->function_ranks);
    g_array_unref(cache->site_ranks);
    g_array_unref(cache->touched);
    g_free(cache);
}

static guint rank_function(FwpLoadCache *cache, FwpFunctionId function)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(cache->function_ranks, &function));

    if (!place) {
        g_array_append_vals(cache->tallies, &(Tally){function}, 1);
        place = cache->tallies->len;
        g_hash_table_insert(cache->function_ranks, g_memdup2(&function, sizeof function),
                            GUINT_TO_POINTER(place));
    }
    return place - 1;
}

static void tally(FwpLoadCache *cache, const FwpSnapshot *snapshot, FwpKey site, double amount)
{
    if (amount <= 0 || site >= cache->site_ranks->len)
        return;
    guint *place = &g_array_index(cache->site_ranks, guint, site);
    if (!*place)
        *place =
            1 + rank_function(cache,
                              fwp_function_id_of_site(snapshot, fwp_snapshot_site(snapshot, site)));
    guint rank = *place - 1;
    Tally *total = &g_array_index(cache->tallies, Tally, rank);
    if (total->amount == 0)
        g_array_append_val(cache->touched, rank);
    total->amount += amount;
}

static double tally_range(FwpLoadCache *cache, const FwpSnapshot *snapshot, const FwpTrack *track,
                          FwpRange range)
{
    g_autoptr(GArray) totals = fwp_track_totals(track, range, NULL);
    double sum = 0;

    for (guint i = 0; i < totals->len; i++) {
        const FwpTotal *total = &g_array_index(totals, FwpTotal, i);

        tally(cache, snapshot, total->key, total->clipped);
        sum += total->clipped;
    }
    return sum;
}

/* Tallies all of a few rows, or an even sample of many. */
static double tally_rows(FwpLoadCache *cache, const FwpSnapshot *snapshot, const FwpTrack *track,
                         guint64 first, guint64 n_rows, guint n_runs)
{
    double sum = 0;

    for (guint run = 0; run < n_runs; run++) {
        FwpRow rows[DRAFT_RUN_ROWS];
        guint64 start = n_rows * run / n_runs, next = n_rows * (run + 1) / n_runs;
        guint n_read =
            fwp_track_read(track, first + start, rows, MIN(next - start, DRAFT_RUN_ROWS));

        for (guint i = 0; i < n_read; i++) {
            tally(cache, snapshot, rows[i].key, rows[i].value);
            sum += MAX(rows[i].value, 0);
        }
    }
    return sum;
}

static int compare_ranks(const void *first, const void *second)
{
    const FwpShare *a = first, *b = second;

    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Moves the tallies into @column, as shares of @whole. */
static void collect(FwpLoadCache *cache, FwpLoadColumn *column, double whole)
{
    column->shares = g_renew(FwpShare, column->shares, cache->touched->len + 1);
    column->n_shares = column->n_large = 0;
    for (guint i = 0; i < cache->touched->len; i++) {
        guint rank = g_array_index(cache->touched, guint, i);
        Tally *total = &g_array_index(cache->tallies, Tally, rank);
        FwpShare share = {total->function, whole > 0 ? total->amount / whole : 0, rank};

        total->amount = 0;
        if (share.share == 0 || fwp_function_id_is_asleep(share.function))
            continue;
        guint last = column->n_shares++;
        column->shares[last] = share;
        if (share.share >= LARGE_SHARE) {
            column->shares[last] = column->shares[column->n_large];
            column->shares[column->n_large++] = share;
        }
    }
    qsort(column->shares, column->n_large, sizeof(FwpShare), compare_ranks);
    g_array_set_size(cache->touched, 0);
    cache->bytes += sizeof(Entry) + column->n_shares * sizeof(FwpShare);
}

static gint64 time_of_row(const FwpTrack *track, guint64 position)
{
    FwpRow row = {0};

    fwp_track_read(track, position, &row, 1);
    return row.time;
}

/* Whether a column that has no samples, and comes before the one at @next, is a real pause in the
 * sampling rather than the space between two samples. */
static gboolean is_pause(const FwpTrack *track, guint64 next, guint64 first, guint64 n_rows)
{
    if (next == 0 || next == fwp_track_n_rows(track))
        return TRUE;
    gint64 gap = time_of_row(track, next) - time_of_row(track, next - 1);
    gint64 window = time_of_row(track, first + n_rows - 1) - time_of_row(track, first);
    return n_rows > 2 && gap > 50.0 * (window - gap) / (n_rows - 2);
}

static void add_up_samples(FwpLoadCache *cache, const FwpLoadQuery *query, const FwpTrack *track,
                           Entry *entry, gboolean is_hurried)
{
    guint64 start = fwp_track_find(track, entry->column.range.from);
    guint64 n_own = fwp_track_find(track, entry->column.range.to) - start;
    guint64 n_all = fwp_track_n_rows(track), n_rows = MIN(MAX(n_own, query->pool), n_all);
    guint64 first = MIN(start - MIN(start, (n_rows - n_own) / 2), n_all - n_rows);
    double sum = 0;

    entry->is_final &= first + n_rows < n_all;
    if (n_own == 0 && is_pause(track, start, first, n_rows)) {
        entry->column.is_draft = FALSE;
    } else if (is_hurried && n_rows > MAX(FEW_ROWS, FWP_DEFAULT_POOL)) {
        entry->column.is_draft = TRUE;
        sum = tally_rows(cache, query->snapshot, track, first, n_rows, DRAFT_RUNS);
    } else {
        entry->column.is_draft = FALSE;
        sum = n_rows == n_own ? tally_range(cache, query->snapshot, track, entry->column.range)
                              : tally_rows(cache, query->snapshot, track, first, n_rows,
                                           (n_rows + DRAFT_RUN_ROWS - 1) / DRAFT_RUN_ROWS);
    }
    collect(cache, &entry->column, sum);
}

/* The ticks that an amount of @busy is a share of. */
static double whole_of(const FwpSnapshot *snapshot, FwpRange range, double busy)
{
    if (fwp_snapshot_timing(snapshot) != FWP_TIMING_TICKS)
        return busy;
    return MAX(busy, MIN(range.to, fwp_snapshot_end(snapshot)) - range.from);
}

/* Like tally_range(), but without rounding, which would eat the thin slices that a narrow column
 * cuts from a quantum's rows. */
static double tally_slices(FwpLoadCache *cache, const FwpSnapshot *snapshot, const FwpTrack *track,
                           guint64 first, guint64 n_rows, FwpRange range)
{
    FwpRow rows[256];
    double sum = 0;

    for (guint64 done = 0; done < n_rows; done += G_N_ELEMENTS(rows)) {
        guint n_read =
            fwp_track_read(track, first + done, rows, MIN(n_rows - done, G_N_ELEMENTS(rows)));

        for (const FwpRow *row = rows; row < rows + n_read; row++) {
            gint64 span = MAX(row->span, 1);
            gint64 inside = MIN(span, range.to - row->time) - MAX(range.from - row->time, 0);
            double amount = (double)MAX(row->value, 0) * MAX(inside, 0) / span;

            tally(cache, snapshot, row->key, amount);
            sum += amount;
        }
    }
    return sum;
}

static void add_up_execution(FwpLoadCache *cache, const FwpLoadQuery *query, const FwpTrack *track,
                             Entry *entry, gboolean is_hurried)
{
    FwpRange range = entry->column.range;
    guint64 first = fwp_track_find(track, range.from);
    FwpPixel pixel;

    /* The quantum before the column may reach into it. */
    if (first > 0)
        first = fwp_track_find(track, time_of_row(track, first - 1));
    guint64 n_rows = fwp_track_find(track, range.to) - first;
    entry->column.is_draft = is_hurried && n_rows > FEW_ROWS;
    if (!entry->column.is_draft) {
        double busy = n_rows > MANY_ROWS
                          ? tally_range(cache, query->snapshot, track, range)
                          : tally_slices(cache, query->snapshot, track, first, n_rows, range);
        collect(cache, &entry->column, whole_of(query->snapshot, range, busy));
        return;
    }
    /* The sample gives the mix, and the envelope the height of the stack. */
    double sampled = tally_rows(cache, query->snapshot, track, first, n_rows, DRAFT_RUNS);
    fwp_track_envelope(track, range, &pixel, 1);
    double whole = whole_of(query->snapshot, range, pixel.sum);
    collect(cache, &entry->column, pixel.sum > 0 ? whole * sampled / pixel.sum : 0);
}

static void add_up(FwpLoadCache *cache, const FwpLoadQuery *query, Entry *entry,
                   gboolean is_hurried)
{
    const FwpTrack *track = fwp_snapshot_track(query->snapshot, query->track);

    entry->end = fwp_snapshot_end(query->snapshot);
    entry->is_final = entry->column.range.to < entry->end;
    if (fwp_track_info(track)->quality == FWP_QUALITY_SAMPLED)
        add_up_samples(cache, query, track, entry, is_hurried);
    else
        add_up_execution(cache, query, track, entry, is_hurried);
}

static int compare_amounts_descending(gconstpointer first, gconstpointer second)
{
    const Tally *a = first, *b = second;

    return (a->amount < b->amount) - (a->amount > b->amount);
}

/* Ranks the functions by their load so far. The order then stays, so the stack never jumps. */
static void rank_by_load(FwpLoadCache *cache, const FwpSnapshot *snapshot, const FwpTrack *track)
{
    g_autoptr(FwpLoadCache) trial = fwp_load_cache_new();

    g_array_set_size(trial->site_ranks, cache->site_ranks->len);
    tally_range(trial, snapshot, track, FWP_RANGE_ALL);
    g_array_sort(trial->tallies, compare_amounts_descending);
    for (guint i = 0; i < trial->tallies->len; i++)
        rank_function(cache, g_array_index(trial->tallies, Tally, i).function);
}

static Entry *find_entry(FwpLoadCache *cache, const FwpLoadQuery *query, FwpRange range)
{
    Entry wanted = {.column.range = range, .track = query->track, .pool = query->pool};
    Entry *entry = g_hash_table_lookup(cache->entries, &wanted);

    if (entry && (entry->is_final || entry->end == fwp_snapshot_end(query->snapshot)))
        return entry;
    if (!entry) {
        entry = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(cache->entries, entry);
    }
    add_up(cache, query, entry, TRUE);
    return entry;
}

static void improve_drafts(FwpLoadCache *cache, const FwpLoadQuery *query, GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entries->pdata[i];

        if (!entry->column.is_draft)
            continue;
        add_up(cache, query, entry, FALSE);
        if (g_get_monotonic_time() > query->deadline)
            return;
    }
}

GPtrArray *fwp_load_columns(FwpLoadCache *cache, const FwpLoadQuery *query)
{
    gint64 least = fwp_viewport_ticks(&query->view, COLUMN_PIXELS), step = 1;
    GPtrArray *entries = g_ptr_array_new();

    while (step < least)
        step *= 2;
    /* Only a fresh view may empty the cache, or a very large one would never get exact. */
    if (cache->bytes > MOST_CACHED_BYTES && !query->deadline) {
        g_hash_table_remove_all(cache->entries);
        cache->bytes = 0;
    }
    g_array_set_size(cache->site_ranks, fwp_snapshot_n_sites(query->snapshot));
    if (cache->tallies->len == 0)
        rank_by_load(cache, query->snapshot, fwp_snapshot_track(query->snapshot, query->track));

    FwpGrid grid = fwp_viewport_grid(&query->view, step);
    for (guint i = 0; i < grid.n_buckets; i++)
        g_ptr_array_add(entries, find_entry(cache, query, fwp_grid_bucket(&grid, i)));
    if (query->deadline)
        improve_drafts(cache, query, entries);
    return entries;
}
