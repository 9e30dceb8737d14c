#include "tables/intervals.h"

#include "tables/builder.h"
#include "tables/filter.h"

#include <math.h>

#define MIN_BLOCKS 10
#define MAX_BLOCKS 16
#define NORMAL_QUANTILE 1.959964

typedef struct {
    guint64 key; /* first, to be the hash key */
    gint64 amounts[MAX_BLOCKS];
} Series;

struct FwpIntervals {
    GHashTable *parts[FWP_SHARE_TOTAL + 1], *wholes; /* of Series */
    guint n_blocks;                                  /* folded so far */
};

static GHashTable *new_series_table(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

/* The track that has the most rows in the range, and the positions of those rows. */
static const FwpTrack *find_busiest(const FwpSnapshot *snapshot, const FwpFilter *filter,
                                    guint64 *first, guint64 *n_rows)
{
    g_autoptr(GPtrArray) tracks =
        fwp_filter_tracks(filter, snapshot, filter->event ? FWP_TRACK_EVENT : FWP_TRACK_EXECUTION);
    const FwpTrack *busiest = NULL;

    for (guint i = 0; i < tracks->len; i++) {
        guint64 from = fwp_track_find(tracks->pdata[i], filter->range.from);
        guint64 to = fwp_track_find(tracks->pdata[i], filter->range.to);

        if (to > from + *n_rows) {
            busiest = tracks->pdata[i];
            *first = from;
            *n_rows = to - from;
        }
    }
    return busiest;
}

/* Blocks hold similar numbers of rows. Rows of one time stay together: a histogram is one block.
 */
static void fold_blocks(FwpIntervals *intervals, const FwpSnapshot *snapshot,
                        const FwpFilter *filter, FwpBlockFold fold)
{
    guint64 first = 0, n_rows = 0;
    const FwpTrack *track = find_busiest(snapshot, filter, &first, &n_rows);
    FwpFilter block = *filter;
    gint64 start = G_MAXINT64;
    FwpRow row;

    for (guint i = 0; track && i < MAX_BLOCKS; i++) {
        /* Blocks that end at round positions are made of the store's own sums. */
        guint64 position =
            fwp_track_round_position(track, first + n_rows * i / MAX_BLOCKS, n_rows / MIN_BLOCKS);

        if (!fwp_track_read(track, MAX(position, first), &row, 1))
            break;
        if (row.time > start) {
            block.range.to = row.time;
            fold(intervals, snapshot, &block);
            intervals->n_blocks++;
            block.range.from = row.time;
        }
        start = row.time;
    }
    block.range.to = filter->range.to;
    fold(intervals, snapshot, &block);
    intervals->n_blocks++;
}

FwpIntervals *fwp_intervals_new(const FwpProfile *profile, const FwpFilter *filter,
                                FwpBlockFold fold)
{
    if (profile->quality != FWP_QUALITY_SAMPLED && g_strcmp0(profile->unit, FWP_UNIT_SAMPLES) != 0)
        return NULL;

    FwpIntervals *intervals = g_new(FwpIntervals, 1);

    *intervals = (FwpIntervals){{new_series_table(), new_series_table()}, new_series_table()};
    fold_blocks(intervals, profile->snapshot, filter, fold);
    return intervals;
}

void fwp_intervals_free(FwpIntervals *intervals)
{
    g_hash_table_unref(intervals->parts[FWP_SHARE_SELF]);
    g_hash_table_unref(intervals->parts[FWP_SHARE_TOTAL]);
    g_hash_table_unref(intervals->wholes);
    g_free(intervals);
}

static void add_amount(GHashTable *table, guint64 key, guint block, gint64 amount)
{
    Series *series = g_hash_table_lookup(table, &key);

    if (!series) {
        series = g_new0(Series, 1);
        series->key = key;
        g_hash_table_add(table, series);
    }
    series->amounts[block] += amount;
}

void fwp_intervals_add_part(FwpIntervals *intervals, guint64 key, FwpShareKind kind, gint64 amount)
{
    if (amount)
        add_amount(intervals->parts[kind], key, intervals->n_blocks, amount);
}

void fwp_intervals_add_whole(FwpIntervals *intervals, guint group, gint64 amount)
{
    add_amount(intervals->wholes, group, intervals->n_blocks, amount);
}

static const gint64 *find_amounts(GHashTable *table, guint64 key)
{
    static const Series none;
    const Series *series = g_hash_table_lookup(table, &key);

    return (series ? series : &none)->amounts;
}

static double sum(const gint64 *amounts)
{
    gint64 total = 0;

    for (guint i = 0; i < MAX_BLOCKS; i++)
        total += amounts[i];
    return (double)total;
}

/* Korn and Graubard's effective sample size: the number of independent samples that would vary as
 * much, less for a variance that is itself known from few blocks. */
static double count_effective(const gint64 *parts, const gint64 *wholes, double share)
{
    /* Student's t at 97.5 %, from one degree of freedom. */
    static const double quantiles[MAX_BLOCKS - 1] = {12.706, 4.303, 3.182, 2.776, 2.571,
                                                     2.447,  2.365, 2.306, 2.262, 2.228,
                                                     2.201,  2.179, 2.160, 2.145, 2.131};
    double squares = 0, count = sum(wholes);
    guint n_blocks = 0;

    for (guint i = 0; i < MAX_BLOCKS; i++) {
        squares += pow((double)parts[i] - share * (double)wholes[i], 2);
        n_blocks += wholes[i] > 0;
    }
    if (n_blocks < 2 || squares == 0)
        return count;

    double variance = squares * n_blocks / (n_blocks - 1) / (count * count);

    return MIN(count,
               share * (1 - share) / variance * pow(NORMAL_QUANTILE / quantiles[n_blocks - 2], 2));
}

void fwp_table_set_interval(FwpTable *table, guint column, const FwpIntervals *intervals,
                            FwpShareKind kind, guint group)
{
    const gint64 *wholes = intervals ? find_amounts(intervals->wholes, group) : NULL;

    if (!wholes || sum(wholes) <= 0)
        return;

    guint64 key = fwp_table_row_key(table, fwp_table_n_rows(table) - 1);
    const gint64 *parts = find_amounts(intervals->parts[kind], key);
    double share = sum(parts) / sum(wholes);

    /* Wilson's score interval. */
    double weight = NORMAL_QUANTILE * NORMAL_QUANTILE / count_effective(parts, wholes, share);
    double middle = (share + weight / 2) / (1 + weight);
    double reach = sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);

    fwp_table_set_real(table, column, share > 0 ? 100 * (middle - reach) : 0);
    fwp_table_set_real(table, column + 1, share < 1 ? 100 * (middle + reach) : 100);
}
