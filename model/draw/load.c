#include "draw/load.h"

#define COLUMN_PIXELS 4    /* at least, and less than twice that */
#define DRAFT_COLUMNS 4    /* one draft stands in for this many columns, */
#define DRAFT_RUNS 2       /* and reads this many runs of rows, spread over them, */
#define DRAFT_RUN_ROWS 320 /* of this many rows each */
#define MANY_ROWS 16384    /* with more in a column, the totals that the store keeps are quicker */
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
    gboolean is_finished; /* the recording was, when the functions were ranked */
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

    return a->track == b->track && a->pool == b->pool && a->column.is_draft == b->column.is_draft &&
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

/* Tallies an even sample of @n_rows, or all of them if they are few. */
static double tally_some(FwpLoadCache *cache, const FwpSnapshot *snapshot, const FwpTrack *track,
                         guint64 first, guint64 n_rows)
{
    double sum = 0;

    for (guint run = 0; run < DRAFT_RUNS; run++) {
        FwpRow rows[DRAFT_RUN_ROWS];
        guint64 start = n_rows * run / DRAFT_RUNS, next = n_rows * (run + 1) / DRAFT_RUNS;
        guint n_read =
            fwp_track_read(track, first + start, rows, MIN(next - start, DRAFT_RUN_ROWS));

        for (guint i = 0; i < n_read; i++) {
            tally(cache, snapshot, rows[i].key, rows[i].value);
            sum += MAX(rows[i].value, 0);
        }
    }
    return sum;
}

/* Tallies the part of each row that is in @range. Unlike the store's totals it does not round,
 * which would eat the thin slices that a narrow column cuts from a quantum. */
static double tally_rows(FwpLoadCache *cache, const FwpSnapshot *snapshot, FwpSweep *sweep,
                         guint64 first, guint64 n_rows, FwpRange range)
{
    double sum = 0;

    for (guint64 i = 0; i < n_rows; i++) {
        const FwpRow *row = fwp_sweep_row(sweep, first + i);
        gint64 span = MAX(row->span, 1);
        gint64 inside = MIN(span, range.to - row->time) - MAX(range.from - row->time, 0);
        double amount = MAX(row->value, 0);

        if (inside < span)
            amount = amount * MAX(inside, 0) / span;
        tally(cache, snapshot, row->key, amount);
        sum += amount;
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
        if (share.share == 0 || fwp_function_id_is_idle(share.function))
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

static gint64 time_of_row(FwpSweep *sweep, guint64 position)
{
    return fwp_sweep_row(sweep, position)->time;
}

/* Whether a column that has no samples, and comes before the one at @next, is a real pause in the
 * sampling rather than the space between two samples. */
static gboolean is_pause(FwpSweep *sweep, guint64 next, guint64 first, guint64 n_rows)
{
    if (next == 0 || next == fwp_track_n_rows(sweep->track))
        return TRUE;
    gint64 gap = time_of_row(sweep, next) - time_of_row(sweep, next - 1);
    gint64 window = time_of_row(sweep, first + n_rows - 1) - time_of_row(sweep, first);
    return n_rows > 2 && gap > 50.0 * (window - gap) / (n_rows - 2);
}

FwpPool fwp_load_find_pool(FwpSweep *sweep, FwpRange range, guint size)
{
    guint64 start = fwp_sweep_find(sweep, range.from);
    guint64 n_own = fwp_sweep_find(sweep, range.to) - start;
    guint64 n_all = fwp_track_n_rows(sweep->track), n_rows = MIN(MAX(n_own, size), n_all);
    guint64 first = MIN(start - MIN(start, (n_rows - n_own) / 2), n_all - n_rows);

    return (FwpPool){first, n_rows, n_own, n_own == 0 && is_pause(sweep, start, first, n_rows)};
}

static void add_up_samples(FwpLoadCache *cache, const FwpLoadQuery *query, FwpSweep *sweep,
                           Entry *entry)
{
    FwpRange range = entry->column.range;
    FwpPool pool = fwp_load_find_pool(sweep, range, query->pool);
    double sum;

    entry->is_final &= pool.first + pool.n_rows < fwp_track_n_rows(sweep->track);
    if (pool.is_pause)
        sum = 0;
    else if (entry->column.is_draft)
        sum = tally_some(cache, query->snapshot, sweep->track, pool.first, pool.n_rows);
    else if (pool.n_rows == pool.n_own && pool.n_rows > MANY_ROWS)
        sum = tally_range(cache, query->snapshot, sweep->track, range);
    else
        sum = tally_rows(cache, query->snapshot, sweep, pool.first, pool.n_rows, FWP_RANGE_ALL);
    collect(cache, &entry->column, sum);
}

/* The ticks that an amount of @busy is a share of. */
static double whole_of(const FwpSnapshot *snapshot, FwpRange range, double busy)
{
    if (fwp_snapshot_timing(snapshot) != FWP_TIMING_TICKS)
        return busy;
    return MAX(busy, MIN(range.to, fwp_snapshot_end(snapshot)) - range.from);
}

/* The sample gives the mix, and the envelope the height of the stack. */
static void draft_execution(FwpLoadCache *cache, const FwpSnapshot *snapshot, const FwpTrack *track,
                            FwpLoadColumn *column)
{
    guint64 end = fwp_track_find(track, column->range.to);
    guint64 first = MIN(fwp_track_find(track, column->range.from), end - MIN(end, DRAFT_RUN_ROWS));
    double sampled = tally_some(cache, snapshot, track, first, end - first);
    FwpPixel pixel;

    fwp_track_envelope(track, column->range, &pixel, 1);
    double whole = whole_of(snapshot, column->range, pixel.sum);
    collect(cache, column, pixel.sum > 0 ? whole * sampled / pixel.sum : 0);
}

static void add_up_execution(FwpLoadCache *cache, const FwpSnapshot *snapshot, FwpSweep *sweep,
                             FwpLoadColumn *column)
{
    guint64 first = fwp_sweep_find(sweep, column->range.from);
    guint64 end = fwp_sweep_find(sweep, column->range.to);
    double busy;

    if (end - first > MANY_ROWS) {
        busy = tally_range(cache, snapshot, sweep->track, column->range);
    } else {
        /* The quantum before the column may reach into it. */
        first = first ? fwp_sweep_find(sweep, time_of_row(sweep, first - 1)) : 0;
        busy = tally_rows(cache, snapshot, sweep, first, end - first, column->range);
    }
    collect(cache, column, whole_of(snapshot, column->range, busy));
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

static Entry key_of(const FwpLoadQuery *query, FwpRange range, gboolean is_draft)
{
    return (Entry){{range, is_draft}, query->track, query->pool};
}

static const Entry *look_up(FwpLoadCache *cache, const FwpLoadQuery *query, Entry key)
{
    const Entry *entry = g_hash_table_lookup(cache->entries, &key);

    return entry && (entry->is_final || entry->end == fwp_snapshot_end(query->snapshot)) ? entry
                                                                                         : NULL;
}

static const Entry *add_up(FwpLoadCache *cache, const FwpLoadQuery *query, FwpSweep *sweep,
                           Entry key)
{
    Entry *entry = g_memdup2(&key, sizeof key);

    entry->end = fwp_snapshot_end(query->snapshot);
    entry->is_final = entry->column.range.to < entry->end;
    if (fwp_track_info(sweep->track)->quality == FWP_QUALITY_SAMPLED)
        add_up_samples(cache, query, sweep, entry);
    else if (entry->column.is_draft)
        draft_execution(cache, query->snapshot, sweep->track, &entry->column);
    else
        add_up_execution(cache, query->snapshot, sweep, &entry->column);
    g_hash_table_add(cache->entries, entry);
    return entry;
}

/* A wider column around @range: one left from before the view zoomed in, or else a draft. */
static const Entry *find_stand_in(FwpLoadCache *cache, const FwpLoadQuery *query, FwpSweep *sweep,
                                  FwpRange range)
{
    gint64 widest = fwp_range_length(range) * DRAFT_COLUMNS;
    const Entry *entry = NULL;

    while (!entry && fwp_range_length(range) < widest) {
        gint64 step = 2 * fwp_range_length(range), from = range.from / step * step;

        range = (FwpRange){from, from + step};
        entry = look_up(cache, query, key_of(query, range, FALSE));
    }
    if (!entry)
        entry = look_up(cache, query, key_of(query, range, TRUE));
    return entry ? entry : add_up(cache, query, sweep, key_of(query, range, TRUE));
}

static void add_stand_in(GArray *columns, FwpLoadColumn stand_in, FwpRange range)
{
    FwpLoadColumn *last =
        columns->len ? &g_array_index(columns, FwpLoadColumn, columns->len - 1) : NULL;

    stand_in.range = range;
    stand_in.is_draft = TRUE;
    if (last && last->shares == stand_in.shares)
        last->range.to = range.to;
    else
        g_array_append_val(columns, stand_in);
}

static void prepare(FwpLoadCache *cache, const FwpLoadQuery *query, const FwpTrack *track)
{
    /* A recording that has just ended is ranked afresh, to look as it will when reopened. */
    gboolean has_ended = !cache->is_finished && fwp_snapshot_is_finished(query->snapshot);

    /* Never for its size while it improves one view, or a large one would stay a draft for ever. */
    if (has_ended || (cache->bytes > MOST_CACHED_BYTES && query->is_new_view)) {
        g_hash_table_remove_all(cache->entries);
        cache->bytes = 0;
    }
    if (has_ended) {
        cache->is_finished = TRUE;
        g_hash_table_remove_all(cache->function_ranks);
        g_array_set_size(cache->tallies, 0);
        g_array_set_size(cache->site_ranks, 0);
    }
    g_array_set_size(cache->site_ranks, fwp_snapshot_n_sites(query->snapshot));
    if (cache->tallies->len == 0)
        rank_by_load(cache, query->snapshot, track);
}

GArray *fwp_load_columns(FwpLoadCache *cache, const FwpLoadQuery *query)
{
    g_autofree FwpSweep *sweep = fwp_sweep_new(fwp_snapshot_track(query->snapshot, query->track));
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(FwpLoadColumn));
    gint64 least = fwp_viewport_ticks(&query->view, COLUMN_PIXELS), step = 1;
    /* An improvement always gets somewhere, however late it starts. */
    gboolean has_time = !query->is_new_view || g_get_monotonic_time() < query->deadline;

    while (step < least)
        step *= 2;
    prepare(cache, query, sweep->track);
    FwpGrid grid = fwp_viewport_grid(&query->view, step);
    for (guint i = 0; i < grid.n_buckets; i++) {
        Entry key = key_of(query, fwp_grid_bucket(&grid, i), FALSE);
        const Entry *entry = look_up(cache, query, key);

        if (!entry && has_time) {
            entry = add_up(cache, query, sweep, key);
            has_time = g_get_monotonic_time() < query->deadline;
        }
        if (entry)
            g_array_append_val(columns, entry->column);
        else
            add_stand_in(columns, find_stand_in(cache, query, sweep, key.column.range)->column,
                         key.column.range);
    }
    return columns;
}
