/* A long sampled recording: writing it, opening it, and querying ranges of it.
 * FWPROF_BENCH_ROWS sets its length; the default is 10⁸. */
#include "fixture.h"

#include "store/query.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>

#define N_SITES 50000
#define SITES_PER_FUNCTION 10
#define N_QUERIES 21

static char *make_symbols(void)
{
    GString *symbols = g_string_new(NULL);

    for (guint i = 0; i < N_SITES / SITES_PER_FUNCTION; i++)
        g_string_append_printf(symbols, "%08x %08x T function_%u\n",
                               0x1000 + i * 2 * SITES_PER_FUNCTION, 2 * SITES_PER_FUNCTION, i);
    return g_string_free(symbols, FALSE);
}

/* Every site is as likely as any other, which is the worst case for the totals. */
static void write_samples(FwpSink *sink, guint64 n_rows)
{
    FwpSinkTrack *track = fwp_sink_add_track(
        sink, &(FwpTrackInfo){FWP_TRACK_EXECUTION, NULL, FWP_UNIT_SAMPLES, FWP_QUALITY_SAMPLED});
    guint64 state = 1;
    gint64 time = 0;

    fwp_sink_set_clock(sink, FWP_TIMING_TICKS, 1e9);
    for (guint i = 0; i < N_SITES; i++)
        fwp_sink_site(sink, &(FwpSite){FWP_SITE_SAMPLE, .address = 0x1000 + 2 * i});
    for (guint64 i = 0; i < n_rows; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        time += 1500 + (gint64)(state >> 22 & 1023);
        fwp_sink_append(track, (FwpRow){time, 0, 1 + ((state >> 32) * N_SITES >> 32), 1, 1});
        if (i % 65536 == 0)
            fwp_sink_advance(sink, time);
    }
}

static double slowest_ms(FwpSnapshot *snapshot, void (*query)(FwpSnapshot *, FwpRange))
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double slowest = 0, end = (double)fwp_snapshot_end(snapshot);

    for (guint i = 0; i < N_QUERIES; i++) {
        double length = end * g_rand_double_range(random, 0.5, 1) / (1 << i);
        double from = g_rand_double_range(random, 0, end - length);
        g_autoptr(GTimer) timer = g_timer_new();

        query(snapshot, (FwpRange){(gint64)from, (gint64)(from + length)});

        double elapsed = g_timer_elapsed(timer, NULL);

        slowest = MAX(slowest, elapsed);
    }
    return slowest * 1e3;
}

static void build_functions(FwpSnapshot *snapshot, FwpRange range)
{
    FwpFilter filter = FWP_FILTER_ALL;

    filter.range = range;
    fwp_table_unref(fwp_table_build(fwp_table_types[0], snapshot, &filter, NULL));
}

static void build_envelope(FwpSnapshot *snapshot, FwpRange range)
{
    FwpPixel pixels[1920];

    fwp_track_envelope(fwp_snapshot_track(snapshot, 0), range, pixels, G_N_ELEMENTS(pixels));
}

int main(void)
{
    const char *asked = g_getenv("FWPROF_BENCH_ROWS");
    double n_rows = asked ? g_ascii_strtod(asked, NULL) : 1e8;
    g_autofree char *symbols = make_symbols();
    g_autoptr(Fixture) fixture = fixture_new(symbols);
    g_autoptr(GTimer) timer = g_timer_new();
    struct stat status;

    write_samples(fixture->sink, (guint64)n_rows);
    g_assert_true(fwp_sink_finish(fixture->sink, NULL));
    fstat(fixture->fd, &status);
    printf("%.0e samples over %u sites\n", n_rows, N_SITES);
    printf("writing            %7.1f M rows/s\n", n_rows / g_timer_elapsed(timer, NULL) / 1e6);
    printf("size               %7.2f bytes per sample\n", (double)status.st_size / n_rows);

    g_timer_start(timer);

    g_autoptr(FwpSnapshot) snapshot = open_snapshot(fixture->path);

    printf("opening            %7.1f ms\n", g_timer_elapsed(timer, NULL) * 1e3);
    printf("functions table    %7.1f ms, the slowest of %u ranges\n",
           slowest_ms(snapshot, build_functions), N_QUERIES);
    printf("1920-pixel lane    %7.1f ms, the slowest of %u zooms\n",
           slowest_ms(snapshot, build_envelope), N_QUERIES);
    printf("heap               %7.1f MB, the writer's included\n",
           (double)(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6);
    return 0;
}
