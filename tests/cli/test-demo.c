/* The tables of a whole run of the demo must agree with each other. */
#include "support.h"

#define CYCLES_PER_SECOND 24000000

static const char *recording(void)
{
    const char *path = scratch_path("demo.fwprof");

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        assert_succeeds(run_fwprof("record", "sim", "--elf", built_path("data/demo/motor.elf"),
                                   "--clock", "24MHz", "--watch", "rpm", "-o", path));
    return path;
}

static gint64 sum_of(Csv *csv, const char *column)
{
    g_autoptr(Csv) owned = csv;

    return csv_sum(owned, column);
}

static void test_every_table_has_the_same_total(void)
{
    g_autoptr(Csv) functions = report_csv(recording());
    gint64 total = csv_sum(functions, "self");
    gint64 asleep = csv_integer(functions, csv_row(functions, "function", "[asleep]"), "self");

    g_assert_cmpfloat_with_epsilon((double)total / CYCLES_PER_SECOND, 2, 0.05);
    g_assert_cmpint(sum_of(report_csv(recording(), "--inlines"), "self"), ==, total);
    g_assert_cmpint(sum_of(report_csv(recording(), "--table", "calltree"), "self"), ==, total);
    g_assert_cmpint(sum_of(report_csv(recording(), "--table", "threads"), "self"), ==, total);
    g_assert_cmpint(sum_of(report_csv(recording(), "--table", "lines"), "self"), ==,
                    total - asleep);
    g_assert_cmpint(sum_of(report_csv(recording(), "--table", "instructions"), "self"), ==,
                    total - asleep);
    g_assert_cmpint(sum_of(report_csv(recording(), "--table", "instructions"), "count"), ==,
                    csv_sum(functions, "instructions"));
}

static void test_threads_split_the_total(void)
{
    g_autoptr(Csv) threads = report_csv(recording(), "--table", "threads");

    g_assert_cmpuint(threads->rows->len, >=, 5);
    for (guint row = 0; row < threads->rows->len; row++)
        g_assert_cmpint(
            sum_of(report_csv(recording(), "--thread", csv_cell(threads, row, "thread")), "self"),
            ==, csv_integer(threads, row, "self"));
}

static void test_ranges_add_up(void)
{
    static const char *const cases[][2] = {
        {"functions", "self"}, {"functions", "calls"}, {"instructions", "count"},
        {"threads", "self"},   {"threads", "count"},   {"variables", "count"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *table = cases[i][0], *column = cases[i][1];
        gint64 before =
            sum_of(report_csv(recording(), "--table", table, "--to", "777.7ms"), column);
        gint64 after =
            sum_of(report_csv(recording(), "--table", table, "--from", "777.7ms"), column);

        g_assert_true(before > 0 && after > 0);
        g_assert_cmpint(before + after, ==,
                        sum_of(report_csv(recording(), "--table", table), column));
    }
}

static void test_calls_agree_with_their_inclusive_time(void)
{
    g_autoptr(Csv) functions = report_csv(recording());
    guint row = csv_row(functions, "function", "pid_step");

    g_assert_cmpfloat_with_epsilon(csv_real(functions, row, "mean") *
                                       csv_real(functions, row, "calls"),
                                   csv_real(functions, row, "total"), 0.01);
}

static void test_reads_the_same_after_a_rebuild(void)
{
    const char *folder = scratch_path("tree"), *path = scratch_path("kept.fwprof");
    const char *elf = scratch_path("tree/motor.elf");

    assert_succeeds(run_program("cp", "-r", built_path("data/demo"), folder));
    assert_succeeds(run_fwprof("record", "sim", "--elf", elf, "--duration", "20ms", "-o", path));

    g_autoptr(Outcome) before = run_fwprof("report", path, "--table", "instructions");

    assert_succeeds(run_fwprof("report", path, "--elf", elf));
    assert_succeeds(run_program("cp", scratch_path("tree/motor-standalone.elf"), elf));
    scratch_file("tree/pid.c", "rewritten\n", -1);

    g_autoptr(Outcome) after = run_fwprof("report", path, "--table", "instructions");

    g_assert_nonnull(strstr(before->out, "pid.c"));
    g_assert_cmpstr(after->out, ==, before->out);
    assert_refuses(run_fwprof("report", path, "--elf", elf), 1, "other code");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/demo/totals", test_every_table_has_the_same_total);
    g_test_add_func("/demo/threads", test_threads_split_the_total);
    g_test_add_func("/demo/ranges", test_ranges_add_up);
    g_test_add_func("/demo/calls", test_calls_agree_with_their_inclusive_time);
    g_test_add_func("/demo/rebuild", test_reads_the_same_after_a_rebuild);
    return g_test_run();
}
