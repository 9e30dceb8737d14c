/* A timeline frame at 1920×1080 at every zoom, beside one plain scan of the rows in view. The
 * recording has 10⁸ rows, or as many millions as the argument says. */
#include "draw/compose.h"
#include "sketch.h"
#include "store/query.h"

#include <time.h>

#define N_FUNCTIONS 2000
#define N_TASKS 8
#define QUANTUM 48000
#define SITES_PER_QUANTUM 200
#define RUNS_PER_QUANTUM 16

static double cpu_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static FwpSnapshot *record(Sketch *sketch, gint64 n_rows)
{
    FwpSinkTrack *execution = sketch_execution(sketch, 0, FWP_QUALITY_EXACT), *tasks[N_TASKS];
    FwpSinkTrack *variable = sketch_variable(sketch, FWP_ENCODING_SIGNED, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint64 end = n_rows / (SITES_PER_QUANTUM + 2 * RUNS_PER_QUANTUM) * QUANTUM;
    gint64 run = QUANTUM / RUNS_PER_QUANTUM;

    for (guint i = 0; i < N_FUNCTIONS; i++)
        sketch_site(sketch, FWP_SITE_CODE, 0x1000 + 64 * i);
    for (guint i = 0; i < N_TASKS; i++)
        tasks[i] = sketch_thread(sketch, FWP_THREAD_TASK, "task");
    for (gint64 time = 0; time < end; time += QUANTUM) {
        guint phase = g_rand_int_range(random, 0, N_FUNCTIONS - SITES_PER_QUANTUM);

        for (guint i = 0; i < SITES_PER_QUANTUM; i++)
            fwp_sink_append(execution, (FwpRow){time, QUANTUM, 1 + i + (i < 50 ? 0 : phase), 1,
                                                (6000 + phase) / (i + 1)});
        for (guint i = 0; i < RUNS_PER_QUANTUM; i++) {
            guint task = g_rand_int_range(random, 0, N_TASKS);

            fwp_sink_append(tasks[task], (FwpRow){time + i * run, run, task + 1, 1, run});
            fwp_sink_append_reading(variable, time + i * run, 0, phase + task);
        }
        fwp_sink_advance(sketch->sink, time + QUANTUM);
    }
    return sketch_finish(sketch, end);
}

static double time_frame(FwpScene *scene, FwpRange range)
{
    double start = cpu_milliseconds();

    fwp_scene_set_range(scene, range);
    g_autoptr(FwpBatch) batch = fwp_batch_new(scene);
    fwp_batch_draw(batch);
    fwp_batch_deliver(batch);
    g_ptr_array_unref(fwp_compose_all(scene));
    return cpu_milliseconds() - start;
}

static double time_scan(const FwpSnapshot *snapshot, FwpRange range)
{
    double start = cpu_milliseconds();
    FwpRow rows[1024];

    for (guint i = 0; i < fwp_snapshot_n_tracks(snapshot); i++) {
        const FwpTrack *track = fwp_snapshot_track(snapshot, i);
        guint64 end = fwp_track_find(track, range.to);

        for (guint64 at = fwp_track_find(track, range.from); at < end; at += G_N_ELEMENTS(rows))
            fwp_track_read(track, at, rows, G_N_ELEMENTS(rows));
    }
    return cpu_milliseconds() - start;
}

int main(int argc, char **argv)
{
    gint64 millions = argc > 1 ? g_ascii_strtoll(argv[1], NULL, 10) : 100;

    test_init(&argc, &argv);
    g_autoptr(Sketch) sketch = sketch_new();
    FwpSnapshot *snapshot = record(sketch, MAX(millions, 1) * 1000000);
    g_autoptr(FwpScene) scene = fwp_scene_new(snapshot);
    gint64 end = fwp_snapshot_end(snapshot);

    fwp_scene_set_size(scene, 1920, 1080);
    g_print("%" G_GINT64_FORMAT " million rows; CPU time in ms\n%14s %10s %10s %10s %10s\n",
            millions, "ticks in view", "new view", "exact in", "pan", "row scan");
    for (gint64 length = end; length >= 8; length /= 4) {
        FwpRange range = {(end - length) / 2, (end + length) / 2};
        double frame = time_frame(scene, range), start = cpu_milliseconds();

        settle(scene);
        double exact = cpu_milliseconds() - start;
        gint64 shift = length / 20 + 1;
        double pan = time_frame(scene, (FwpRange){range.from + shift, range.to + shift});
        g_print("%14" G_GINT64_FORMAT " %10.1f %10.1f %10.1f %10.1f\n", length, frame, exact, pan,
                time_scan(snapshot, range));
    }
    return 0;
}
