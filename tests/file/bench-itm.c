/* Imports large ITM captures with `fwprof report`, beside md5sum on the same file. */
#include "stream.h"

#define BLOCK_SIZE (16 << 20)
#define N_BLOCKS 8
#define N_RUNS 3

static const char *save_symbols(guint n_addresses)
{
    g_autoptr(GString) map = g_string_new(NULL);

    for (guint offset = 0; offset < 2 * n_addresses; offset += 128)
        g_string_append_printf(map, "%08x 00000080 T function_%u\n", WORKLOAD_BASE + offset,
                               offset);
    return scratch_file("symbols.map", map->str, (gssize)map->len);
}

static Outcome *fastest_run(const char *const *argv)
{
    Outcome *best = run_argv(argv);

    for (int i = 1; i < N_RUNS; i++) {
        Outcome *outcome = run_argv(argv);

        outcome_free(outcome->seconds < best->seconds ? g_steal_pointer(&best) : outcome);
        best = best ? best : outcome;
    }
    g_assert_cmpint(best->status, ==, 0);
    return best;
}

static void measure(const char *name, const GByteArray *block, gint64 n_samples, guint n_addresses)
{
    g_autoptr(GByteArray) stream = g_byte_array_new();

    for (int i = 0; i < N_BLOCKS; i++)
        g_byte_array_append(stream, block->data, block->len);

    const char *path = save_stream("capture", stream);
    g_autoptr(Outcome) import = fastest_run(ARGV(built_path("fwprof"), "report", path, "--format",
                                                 "csv", "--symbols", save_symbols(n_addresses)));
    g_autoptr(Outcome) baseline = fastest_run(ARGV("md5sum", path));
    g_autoptr(Csv) functions = csv_parse(import->out);
    double megabytes = stream->len / 1e6;

    g_assert_cmpint(csv_sum(functions, "self"), ==, n_samples * N_BLOCKS);
    g_print("%-8s %9u %6.0f %12.0f %14.0f %12.0f\n", name, n_addresses, megabytes,
            megabytes / import->seconds, megabytes / import->cpu_seconds,
            megabytes / baseline->seconds);
}

static void bench_import(void)
{
    g_print("%-8s %9s %6s %12s %14s %12s\n", "capture", "addresses", "MB", "fwprof MB/s",
            "per CPU second", "md5sum MB/s");
    for (guint n_addresses = 2000; n_addresses <= 50000; n_addresses *= 25) {
        g_autoptr(GByteArray) bare = g_byte_array_new();
        gint64 n_samples = put_workload(bare, BLOCK_SIZE, n_addresses);
        g_autoptr(GByteArray) framed = frame_stream(bare, 1);

        measure("bare", bare, n_samples, n_addresses);
        measure("framed", framed, n_samples, n_addresses);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/bench/itm", bench_import);
    return g_test_run();
}
