/* Each kernel's firmware on the simulator, as a user would run it. */
#include "support.h"

#define ORTI source_path("tests/rtos/firmware/osek.orti")
#define RECORDING scratch_path("tasks.fwprof")

typedef struct {
    const char *firmware, *kernel, *idle;
} Case;

static Outcome *record(const char *firmware, const char *option, const char *value)
{
    g_autofree char *elf = g_strdup_printf("tests/rtos/firmware/%s.elf", firmware);

    return run_fwprof("record", "sim", "--elf", built_path(elf), "--duration", "200ms", "-o",
                      RECORDING, option, value);
}

static void assert_shares(const char *sensor, const char *logger, const char *idle)
{
    g_autoptr(Csv) threads = report_csv(RECORDING, "--table", "threads");
    const char *const names[] = {sensor, logger, idle};
    const double shares[] = {0.5, 0.3, 0.2};
    double all = 0;

    for (guint i = 0; i < 3; i++)
        all += csv_real(threads, csv_row(threads, "thread", names[i]), "self");
    for (guint i = 0; i < 3; i++) {
        guint row = csv_row(threads, "thread", names[i]);

        g_assert_cmpfloat_with_epsilon(csv_real(threads, row, "self") / all, shares[i], 0.01);
        g_assert_cmpstr(csv_cell(threads, row, "kind"), ==, i == 2 ? "idle" : "task");
        g_assert_cmpstr(csv_cell(threads, row, "self_percent_low"), ==, "");
    }
}

static void test_kernel(gconstpointer data)
{
    const Case *expected = data;

    assert_succeeds(record(expected->firmware, NULL, NULL));
    assert_shares("sensor", "logger", expected->idle);

    g_autoptr(Csv) health = report_csv(RECORDING, "--table", "health");

    g_assert_cmpstr(csv_cell(health, csv_row(health, "key", "kernel"), "value"), ==,
                    expected->kernel);
}

static void test_options(void)
{
    assert_succeeds(record("osek", "--orti", ORTI));
    assert_shares("sensor", "logger", "NO_TASK");
    assert_succeeds(record("osek", "--task-variable", "os_active"));
    assert_shares("TASK_SENSOR", "TASK_LOGGER", "TASK_IDLE");
    assert_succeeds(record("freertos", "--task-variable", "pxCurrentTCB"));
    assert_shares("sensor", "logger", "IDLE");
    assert_succeeds(record("freertos", "--rtos", "none"));
    assert_succeeds(run_fwprof("report", RECORDING, "--thread", "sensor_task"));

    assert_refuses(record("freertos", "--rtos", "zephyr"), 2, "lacks that kernel's symbols");
    assert_refuses(record("osek", "--task-variable", "os_activ"), 2, "os_active");
    assert_refuses(record("freertos", "--orti", ORTI), 1, "os_cores");
    assert_refuses(record("osek", "--orti", scratch_file("empty.orti", "", 0)), 1, "RUNNINGTASK");
    assert_refuses(record("osek", "--orti", scratch_file("cut.orti", "OS { ENUM [\n\"a\" = 1", -1)),
                   1, "line 2");
}

int main(int argc, char **argv)
{
    static const Case cases[] = {
        {"freertos", "freertos", "IDLE"},      {"freertos-bare", "freertos", "IDLE"},
        {"freertos-smp", "freertos", "IDLE0"}, {"zephyr", "zephyr", "idle"},
        {"zephyr-bare", "zephyr", "idle"},     {"threadx", "threadx", "idle"},
        {"threadx-bare", "threadx", "idle"},   {"rtx5", "rtx5", "idle"},
        {"rtx5-bare", "rtx5", "idle"},
    };

    test_init(&argc, &argv);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/kernels/", cases[i].firmware, NULL);

        g_test_add_data_func(path, &cases[i], test_kernel);
    }
    g_test_add_func("/kernels/options", test_options);
    return g_test_run();
}
