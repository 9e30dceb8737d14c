/* Sampling rates under the link model, beside OpenOCD's own "profile" under the same model. */
#include "rig.h"

#include <stdio.h>

#define WIRE_LIMIT (10e6 / 46)
#define N_RUNS 3
/* Like "profile". The demo's scheduler would be recognised, and its task read. */
#define PCS_ALONE "--rtos", "none", "--duration", "1s"

/* The best of a few, as for the baseline, since the model runs in real time. */
static double measure(const char *link, const char *const *flags)
{
    double best = 0;

    for (guint i = 0; i < N_RUNS; i++) {
        assert_succeeds(record_argv(link, DEMO, flags));

        double rate = health_number("samples_per_second");

        best = MAX(best, rate);
    }
    return best;
}

static double measure_profile(void)
{
    g_autofree char *script = g_strdup_printf(
        "adapter speed 10000; gdb_port disabled; telnet_port disabled; tcl_port disabled; init; "
        "set start [clock microseconds]; profile 60 {%s} 0x8000000 0x8001000; "
        "echo elapsed=[expr {[clock microseconds] - $start}]; shutdown",
        scratch_path("gmon.out"));
    double best = 0;

    for (guint i = 0; i < N_RUNS; i++) {
        g_autoptr(Outcome) outcome = run_program("openocd", "-f", "interface/cmsis-dap.cfg", "-f",
                                                 "target/stm32f4x.cfg", "-c", script);
        const char *samples = strstr(outcome->err, "completed. ");
        const char *elapsed = strstr(outcome->err, "elapsed=");

        g_assert_true(samples && elapsed);
        best = MAX(best, 1e6 * g_ascii_strtod(samples + strlen("completed. "), NULL) /
                             g_ascii_strtod(elapsed + strlen("elapsed="), NULL));
    }
    return best;
}

static void compare(const char *title, const char *frame, gboolean is_full_speed)
{
    g_setenv("BOARD_FRAME", frame, TRUE);
    if (is_full_speed)
        g_setenv("BOARD_FULL_SPEED", "1", TRUE);
    else
        g_unsetenv("BOARD_FULL_SPEED");

    double baseline = measure_profile();
    double direct = measure("cmsis-dap", ARGV("--speed", "10000", PCS_ALONE));
    double through = measure("openocd", ARGV("--command", "adapter speed 10000", PCS_ALONE));

    printf("%s, SWD at 10 MHz\n  OpenOCD's profile %8.0f samples/s\n", title, baseline);
    printf("  cmsis-dap         %8.0f  %.1f x profile, %.1f %% of the wire\n", direct,
           direct / baseline, 100 * direct / WIRE_LIMIT);
    printf("  openocd           %8.0f  %.0f %% of profile\n", through, 100 * through / baseline);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);

    g_autoptr(Board) board = board_new(&(BoardConfig){{DEMO}});
    g_autofree char *preload = g_strconcat(built_path("tests/probe/board/liblink-model.so"), ":",
                                           g_getenv("LD_PRELOAD"), NULL);

    g_setenv("LD_PRELOAD", preload, TRUE);
    g_setenv("BOARD_FIRMWARE", DEMO, TRUE);
    compare("Full speed, 1 ms frames", "1000", TRUE);
    compare("High speed", "125", FALSE);

    double polled =
        measure("cmsis-dap", ARGV("--speed", "10000", "--duration", "1s", "--task-variable",
                                  "current_task", "--watch", "rpm", "--watch", "ticks", "--watch",
                                  "duty", "--watch", "motor_state"));
    g_autoptr(Csv) variables = report_csv(RECORDING, "--table", "variables");

    printf("  with the task and four variables, at %.0f Hz: %.0f, %.1f %% of the wire\n",
           csv_real(variables, 0, "count") / health_number("duration_seconds"), polled,
           100 * polled / WIRE_LIMIT);
    return 0;
}
