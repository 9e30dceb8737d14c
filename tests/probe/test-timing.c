/* Regions from the virtual board, by breakpoints and over SWO. The simulator says what is right. */
#include "comparators.h"
#include "fixture.h"
#include "rig.h"

#include <signal.h>

#define PASSES built_path("tests/regions/plain.elf")
#define MARKS(core) built_path("tests/probe/marks-" core ".elf")
#define SIMULATED scratch_path("sim.fwprof")
#define CLOCK "--clock", "24MHz"
#define HALTING "--allow-halt", "--reset", CLOCK
#define SWO "--swo", "--swo-baud", "12M", CLOCK
#define NET "region,count,min,median,max,abandoned"

#define simulate(elf, ...)                                                                         \
    assert_succeeds(run_fwprof("record", "sim", "--elf", elf, "-o", SIMULATED, __VA_ARGS__))

static const char *between(const char *file, const char *from, const char *to)
{
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *region =
        g_strdup_printf("r=%s:%u..%u", name, source_line(file, from), source_line(file, to));

    return g_intern_string(region);
}

#define in_passes(from, to) between("tests/regions/firmware/passes.c", from, to)
#define MARKED_LINES between("tests/probe/marks.c", "from", "to")

static void assert_as_simulated(const char *table, const char *key, const char *columns)
{
    g_autoptr(Csv) expected = report_csv(SIMULATED, "--table", table);
    g_autoptr(Csv) actual = report_csv(RECORDING, "--table", table);
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    guint row = csv_row(actual, names[0], key), other = csv_row(expected, names[0], key);

    for (char **name = names; *name; name++)
        g_assert_cmpstr(csv_cell(actual, row, *name), ==, csv_cell(expected, other, *name));
}

static void assert_left_running(Board *board)
{
    BoardCounts counts = board_counts(board);

    g_assert_false(counts.is_halted);
    g_assert_cmpuint(counts.n_changed_registers, ==, 0);
    g_assert_cmpuint(counts.n_memory_writes, ==, 0);
}

static void test_constant_loop(gconstpointer link)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{PASSES}});
    const char *region = in_passes("loop_from", "loop_to");

    simulate(PASSES, "--region", region);
    assert_succeeds(record(link, PASSES, HALTING, "--region", region, "--passes", "500"));
    assert_as_simulated("regions", "r", NET);
    assert_columns(report_csv(RECORDING, "--table", "regions"), "count,stddev,unit",
                   "500,0,cycles\n");
    g_assert_cmpfloat(health_number("halt_overhead_cycles"), ==, CYCLES_TO_RESUME);
    g_assert_nonnull(strstr(health("warning_net_time"), "pre-emption"));
    assert_left_running(board);
}

static void test_functions(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{PASSES}});

    simulate(PASSES, "--region", "recurse", "--passes", "12");
    assert_succeeds(record("cmsis-dap", PASSES, HALTING, "--region", "recurse", "--passes", "12"));
    assert_as_simulated("regions", "recurse", NET);

    simulate(PASSES, "--region", "step", "--region", "rare_path", "--passes", "1");
    assert_succeeds(record("cmsis-dap", PASSES, HALTING, "--region", "step", "--region",
                           "rare_path", "--passes", "1"));
    assert_as_simulated("functions", "rare_path", "function,calls,self,total");
    assert_as_simulated("regions", "step", NET);
    assert_left_running(board);
}

static void test_early_exit(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{PASSES}});
    const char *region = in_passes("early_from", "early_to");

    simulate(PASSES, "--region", region, "--passes", "9");
    assert_succeeds(record("cmsis-dap", PASSES, HALTING, "--region", region, "--passes", "9"));
    assert_as_simulated("regions", "r", NET);
    assert_columns(report_csv(RECORDING, "--table", "regions"), "abandoned", "3\n");
}

static void test_version_2(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m33")}});

    simulate(MARKS("m33"), "--region", "work", "--region", "spin", "--passes", "8");
    assert_succeeds(record("cmsis-dap", MARKS("m33"), HALTING, "--region", "work", "--region",
                           "spin", "--passes", "8"));
    assert_as_simulated("regions", "work", "region,count,gross_min,gross_max");
    assert_as_simulated("functions", "work", "function,calls,self");
    assert_left_running(board);
}

static void test_interrupted(gconstpointer link)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m3")}});

    record_samples(board, 100, link, MARKS("m3"), ARGV("--allow-halt", CLOCK, "--region", "work"));
    g_assert_cmpfloat(health_number("halts"), >, 0);
    assert_left_running(board);
}

static void test_mishaps(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m3")}});
    GSubprocess *process = start_recording(board, 30, "cmsis-dap", MARKS("m3"),
                                           ARGV("--allow-halt", CLOCK, "--region", "work"));

    board_set_condition(board, BOARD_FAULTS);
    await_refusals(board, process, 2);
    board_set_condition(board, BOARD_SOUND);
    await_samples(board, process, 9);
    board_press_reset(board);
    await_samples(board, process, 60);
    g_subprocess_send_signal(process, SIGINT);
    await_recording(process);
    g_assert_cmpfloat(health_number("lost_target_reset"), ==, 1);
    simulate(MARKS("m3"), "--region", "work", "--passes", "100");
    assert_as_simulated("regions", "work", "region,gross_min,gross_max");
    assert_left_running(board);
}

static void test_refusals(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m3")}});
    const char *elf = MARKS("m3");

    assert_refuses(record("cmsis-dap", elf, "--region", "work"), 2, "--allow-halt");
    assert_refuses(record("cmsis-dap", elf, SWO, "--region", "work"), 2, "--allow-halt");
    assert_refuses(record("cmsis-dap", elf, SWO, "--region", MARKED_LINES), 1, "Armv8-M");
    assert_refuses(record("cmsis-dap", elf, HALTING, "--region", "r=write:phase..write:sink"), 2,
                   "--swo");
    assert_refuses(record("cmsis-dap", elf, HALTING, "--region", "r=0x20000008..0x2000000a"), 1,
                   "below 0x20000000");
    assert_refuses(record("cmsis-dap", elf, HALTING, "--region", MARKED_LINES, "--region", "spin",
                          "--region", "_start", "--region", "SysTick_Handler"),
                   1, "need 7 hardware breakpoints");
    assert_undisturbed(board);
}

static void test_no_counter(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m0")}});

    assert_refuses(record("cmsis-dap", MARKS("m0"), HALTING, "--region", "work"), 1, "record sim");
    assert_undisturbed(board);
}

static void assert_only_gross_varies(const char *name)
{
    g_autoptr(Csv) regions = report_csv(RECORDING, "--table", "regions");
    guint row = csv_row(regions, "region", name);

    g_assert_cmpint(csv_integer(regions, row, "count"), >=, 40);
    g_assert_cmpint(csv_integer(regions, row, "min"), ==, csv_integer(regions, row, "max"));
    g_assert_cmpint(csv_integer(regions, row, "gross_max"), >, csv_integer(regions, row, "max"));
}

#define WRITES "w=write:phase=1..write:phase=-2"

static void test_swo_writes(gconstpointer link)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m3")}});

    simulate(MARKS("m3"), "--region", WRITES, "--passes", "40");
    assert_succeeds(record(link, MARKS("m3"), SWO, "--region", WRITES, "--region",
                           "p=write:port 3=1..write:port 3=2", "--passes", "40"));
    assert_as_simulated("regions", "w", "region,min,max");
    assert_only_gross_varies("w");
    assert_only_gross_varies("p");
    g_assert_cmpstr(health("warning_net_time"), ==, "");
    assert_undisturbed(board);
}

static void test_swo_addresses(void)
{
    g_autoptr(Board) board = board_new(&(BoardConfig){{MARKS("m33")}});

    simulate(MARKS("m33"), "--region", MARKED_LINES, "--region", WRITES, "--passes", "40");
    assert_succeeds(record("cmsis-dap", MARKS("m33"), SWO, "--reset", "--region", MARKED_LINES,
                           "--region", WRITES, "--passes", "40"));
    assert_as_simulated("regions", "r", NET);
    assert_as_simulated("regions", "w", NET);
    assert_only_gross_varies("r");
    assert_left_running(board);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    add_for_both_links("constant-loop", test_constant_loop);
    add_for_both_links("interrupted", test_interrupted);
    add_for_both_links("swo-writes", test_swo_writes);
    g_test_add_func("/halting/functions", test_functions);
    g_test_add_func("/halting/early-exit", test_early_exit);
    g_test_add_func("/halting/version-2", test_version_2);
    g_test_add_func("/halting/mishaps", test_mishaps);
    g_test_add_func("/halting/refusals", test_refusals);
    g_test_add_func("/halting/no-counter", test_no_counter);
    g_test_add_func("/swo/addresses", test_swo_addresses);
    return g_test_run();
}
