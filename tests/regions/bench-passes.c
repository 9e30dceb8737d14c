/* The regions table over ten million passes, through the command line. */
#include "fixture.h"

#include <stdio.h>

#define N_PASSES 10000000

int main(void)
{
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    FwpKey thread = fwp_sink_add_thread(fixture->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, "task");
    FwpSinkTrack *track = fwp_sink_add_track(
        fixture->sink, &(FwpTrackInfo){FWP_TRACK_PASSES, "r", FWP_UNIT_CYCLES, .thread = thread});

    fwp_sink_add_track(fixture->sink, &(FwpTrackInfo){FWP_TRACK_REGION, "r"});
    for (gint64 i = 0; i < N_PASSES; i++) {
        gint64 net = g_rand_int_range(random, 1000, 20000);

        fwp_sink_append(
            track, (FwpRow){i * 24000, net + g_rand_int_range(random, 0, 500), thread, 1, net});
    }
    g_assert_true(fwp_sink_finish(fixture->sink, NULL));

    Outcome *report = run_fwprof("report", fixture->path, "--table", "regions", "--format", "csv");

    printf("statistics over %d passes: %.2f s\n", N_PASSES, report->seconds);
    assert_columns(csv_from_outcome(report), "count", "10000000\n");
    return 0;
}
