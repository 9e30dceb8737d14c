/* Scripted passes, against figures worked out by hand. */
#include "fixture.h"

#include "store/query.h"
#include "store/regions.h"
#include "tables/pass-list.h"

static FwpCore *start(Fixture *fixture)
{
    FwpRegion *region = g_new0(FwpRegion, 1);

    region->name = g_strdup("r");
    region->function = g_strdup("work");
    fwp_sink_add_region(fixture->sink, region);
    return fwp_tracker_core(
        fwp_tracker_new(fixture->sink, &(FwpTrackerConfig){fixture->program, FWP_UNIT_TICKS}), 0);
}

static FwpKey add_task(Fixture *fixture, const char *name)
{
    return fwp_sink_add_thread(fixture->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, name);
}

static void test_statistics(void)
{
    static const gint64 lengths[] = {5, 2, 4, 9, 4, 7, 4, 5};
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    FwpCore *core = start(fixture);
    FwpCallee work = {.name = fwp_sink_string(fixture->sink, "work")};
    const gint64 scale = G_GINT64_CONSTANT(10000000000);

    fwp_core_switch_task(core, 0, add_task(fixture, "task"), FALSE);
    for (guint i = 0; i < G_N_ELEMENTS(lengths); i++) {
        fwp_core_enter(core, 10 * scale * i, 0, work);
        fwp_core_exit(core, (10 * i + lengths[i]) * scale, 0, work);
    }

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);

    assert_columns(
        table_csv(snapshot, "regions", NULL), "count,min,median,mean,p99,max,stddev,period",
        "8,20000000000,45000000000,50000000000,90000000000,90000000000,20000000000,100000000000\n");
}

static void test_tasks_overlap(void)
{
    g_autoptr(Fixture) fixture = fixture_new("00000100 00000020 T work\n");
    FwpCore *core = start(fixture);
    FwpKey low = add_task(fixture, "low"), high = add_task(fixture, "high");
    FwpCallee work = {0x100};

    fwp_core_switch_task(core, 0, low, FALSE);
    fwp_core_enter(core, 10, 0, work);
    fwp_core_switch_task(core, 15, high, TRUE);
    fwp_core_enter(core, 20, 0, work);
    fwp_core_exit(core, 27, 0, work);
    fwp_core_switch_task(core, 30, low, FALSE);
    fwp_core_exit(core, 33, 0, work);
    fwp_core_enter(core, 40, 0, work);
    fwp_core_lose(core, 45);

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);
    FwpFilter filter = FWP_FILTER_ALL;

    assert_columns(table_csv(snapshot, "passes", NULL), "pass,thread,start,net,gross",
                   "1,low,10,8,23\n2,high,20,7,7\n");
    assert_columns(table_csv(snapshot, "regions", NULL), "count,abandoned", "2,1\n");
    filter.thread = "high";
    assert_columns(table_csv(snapshot, "passes", &filter), "pass", "2\n");
}

static int compare_values(const void *left, const void *right)
{
    return (int)(*(const gint64 *)left - *(const gint64 *)right);
}

static void test_selection_equals_sorting(void)
{
    gint64 values[50], sorted[50];

    for (guint round = 0; round < 2000; round++) {
        int count = g_test_rand_int_range(1, 51), rank = g_test_rand_int_range(0, count);
        int spread = g_test_rand_int_range(1, 100);

        for (int i = 0; i < count; i++)
            values[i] = sorted[i] = g_test_rand_int_range(0, spread);
        qsort(sorted, count, sizeof(gint64), compare_values);
        g_assert_cmpint(fwp_select_rank(values, count, rank), ==, sorted[rank]);
    }
}

static void test_windows_add_up(void)
{
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    FwpSinkTrack *written = fwp_sink_add_track(fixture->sink, &(FwpTrackInfo){FWP_TRACK_EXECUTION});
    FwpRange windows[200];
    gint64 count = 0, amount = 0;

    for (gint64 time = 0; time < 200000; time += g_test_rand_int_range(0, 6))
        fwp_sink_append(written, (FwpRow){time, g_test_rand_int_range(0, 40), 1, 1,
                                          g_test_rand_int_range(0, 99)});

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);
    const FwpTrack *track = fwp_snapshot_track(snapshot, 0);

    for (guint i = 0; i < G_N_ELEMENTS(windows); i++) {
        windows[i].from = (i ? windows[i - 1].to : 0) + g_test_rand_int_range(1, 50);
        windows[i].to = windows[i].from + (i == 100 ? 120000 : g_test_rand_int_range(10, 300));

        g_autoptr(GArray) part = fwp_track_totals(track, windows[i], NULL);

        count += g_array_index(part, FwpTotal, 0).count;
        amount += g_array_index(part, FwpTotal, 0).clipped;
    }

    g_autoptr(GArray) all = fwp_track_totals_within(track, windows, G_N_ELEMENTS(windows), NULL);

    g_assert_cmpint(g_array_index(all, FwpTotal, 0).count, ==, count);
    g_assert_cmpint(g_array_index(all, FwpTotal, 0).clipped, ==, amount);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/passes/statistics", test_statistics);
    g_test_add_func("/passes/overlap", test_tasks_overlap);
    g_test_add_func("/passes/selection", test_selection_equals_sorting);
    g_test_add_func("/passes/windows", test_windows_add_up);
    return g_test_run();
}
