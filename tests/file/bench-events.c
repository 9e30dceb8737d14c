/* Imports 10⁷ events of each event format with `fwprof report`. The baseline is babeltrace2 with no
 * output for CTF, and md5sum for the others. Memory is the peak of what is not file pages. */
#include "events.h"

#include <stdio.h>
#include <sys/wait.h>

#define N_EVENTS 10000000
#define BLOCK_SIZE (1 << 20)

typedef struct {
    const char *name;
    Workload workload;
} Format;

static gint64 save_workload(const char *path, Workload workload, gint64 least, double *megabytes)
{
    g_autoptr(GString) block = g_string_new(NULL);
    FILE *file = fopen(path, "wbe");
    gint64 n_events = 0;

    g_assert_nonnull(file);
    for (guint round = 0; n_events < least; round++) {
        n_events += workload(block, round);
        if (block->len >= BLOCK_SIZE || n_events >= least) {
            g_assert_cmpuint(fwrite(block->str, block->len, 1, file), ==, 1);
            g_string_truncate(block, 0);
        }
    }
    *megabytes = (double)ftell(file) / 1e6;
    fclose(file);
    return n_events;
}

static double peak_megabytes(const char *input)
{
    GPid child = 0;
    gint64 peak = 0;

    g_assert_true(g_spawn_async(NULL, (char **)ARGV(built_path("fwprof"), "report", input), NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                &child, NULL));

    g_autofree char *path = g_strdup_printf("/proc/%d/status", child);

    while (waitpid(child, NULL, WNOHANG) == 0) {
        g_autofree char *status = NULL;
        const char *line =
            g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "RssAnon:") : NULL;

        if (line)
            peak = MAX(peak, g_ascii_strtoll(line + strlen("RssAnon:"), NULL, 10));
        g_usleep(2000);
    }
    return (double)peak / 1e3;
}

static void measure(const Format *format, gint64 least)
{
    gboolean is_ctf = format->workload == put_ctf_round;
    const char *input = is_ctf ? save_ctf("ctf", ctf_metadata, NULL) : scratch_path("trace");
    const char *path = is_ctf ? scratch_path("ctf/channel0_0") : input;
    double megabytes = 0;
    gint64 n_events = save_workload(path, format->workload, least, &megabytes);
    g_autoptr(Outcome) import = run_fwprof("report", input, "--table", "health", "--format", "csv");
    g_autoptr(Outcome) baseline =
        is_ctf ? run_program("babeltrace2", input, "-o", "dummy") : run_program("md5sum", path);
    g_autoptr(Csv) health = csv_parse(import->out);

    g_assert_cmpint(baseline->status, ==, 0);
    g_assert_cmpint(csv_integer(health, csv_row(health, "key", "events"), "value"), ==, n_events);
    assert_fact(health, "losses", "0");
    g_print("%-10s %9" G_GINT64_FORMAT " %5.0f %7.2f %6.2f %10.1f %5.0f %9.0f %11.2f %6.2f\n",
            format->name, n_events, megabytes, import->seconds, import->cpu_seconds,
            (double)n_events / 1e6 / import->seconds, megabytes / import->seconds,
            peak_megabytes(input), baseline->seconds, baseline->cpu_seconds);
    remove(path);
}

static void bench_format(gconstpointer format)
{
    g_print("%-10s %9s %5s %7s %6s %10s %5s %9s %11s %6s\n", "format", "events", "MB", "seconds",
            "CPU", "M events/s", "MB/s", "memory MB", "baseline s", "CPU");
    measure(format, N_EVENTS / 10);
    measure(format, N_EVENTS);
}

int main(int argc, char **argv)
{
    static const Format formats[] = {
        {"systemview", put_systemview_round},
        {"ctf", put_ctf_round},
        {"btf", put_btf_round},
        {"perfetto", put_chrome_round},
    };

    test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *name = g_strconcat("/bench/", formats[i].name, NULL);

        g_test_add_data_func(name, &formats[i], bench_format);
    }
    return g_test_run();
}
