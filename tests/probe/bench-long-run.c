/* Memory, and the cost of refreshing the functions table, after a million samples and after a
 * hundred million. */
#include "probe/samples.h"
#include "recorder.h"
#include "rig.h"
#include "tables/table.h"

#include <stdio.h>

#define RUN_LENGTH 1000
#define N_REFRESHES 50

static FwpRecording *reader;

static long anonymous_kilobytes(void)
{
    g_autofree char *status = NULL;

    g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    return strtol(strstr(status, "RssAnon:") + strlen("RssAnon:"), NULL, 10);
}

static void report(FwpSink *sink, gint64 n_samples)
{
    gint64 best = G_MAXINT64;

    for (guint i = 0; i < N_REFRESHES; i++) {
        g_assert_true(fwp_sink_commit(sink, NULL));

        gint64 start = g_get_monotonic_time();
        g_autoptr(FwpSnapshot) snapshot = fwp_recording_read(reader, NULL);
        g_autoptr(FwpTable) table = fwp_table_build(fwp_table_type_find("functions", NULL),
                                                    snapshot, &FWP_FILTER_ALL, NULL);
        gint64 elapsed = g_get_monotonic_time() - start;

        best = MIN(best, elapsed);
    }
    printf("%9" G_GINT64_FORMAT " samples: %ld kB of memory, %.2f ms a refresh\n", n_samples,
           anonymous_kilobytes(), (double)best / 1000);
}

static gboolean pour(FwpRun *run, GError **error)
{
    FwpSession session = {run};
    FwpProbedCore core = {0};
    FwpCoreSamples *samples = fwp_core_samples_new(&session, &core);
    guint32 pcs[RUN_LENGTH];

    for (gint64 count = RUN_LENGTH; count <= 100000000; count += RUN_LENGTH) {
        for (guint i = 0; i < RUN_LENGTH; i++)
            pcs[i] = 0x08000100 + 2 * g_random_int_range(0, 1000);
        fwp_core_samples_add_run(samples, (count - RUN_LENGTH) * 5000, count * 5000, pcs,
                                 RUN_LENGTH);
        if (count == 1000000 || count == 100000000)
            report(run->sink, count);
    }
    fwp_core_samples_free(samples);
    return TRUE;
}

int main(int argc, char **argv)
{
    static const FwpOption *const no_options[] = {NULL};
    static const FwpBackend backend = {"samples", .options = no_options, .run = pour};
    g_autoptr(FwpOptions) options = fwp_options_new();

    test_init(&argc, &argv);
    fwp_backend_set_option(&backend, options, "elf", DEMO, NULL);

    g_autoptr(FwpRecorder) recorder = fwp_recorder_new(&backend, options, NULL, NULL);

    reader = fwp_recorder_open_recording(recorder, NULL);
    return !fwp_recorder_run(recorder, NULL, NULL, NULL);
}
