/* Regions, comparisons, coverage and the flame graph, in the real window. */
#include "driver.h"

#define RECORD(name, ...)                                                                          \
    (assert_succeeds(run_fwprof("record", "sim", "--elf", built_path("data/demo/motor.elf"),       \
                                "--clock", "24MHz", "-o", scratch_path(name), __VA_ARGS__)),       \
     scratch_path(name))

static guint slowest_row(const Csv *passes)
{
    guint slowest = 0;

    for (guint row = 0; row < passes->rows->len; row++) {
        if (csv_integer(passes, row, "net") > csv_integer(passes, slowest, "net"))
            slowest = row;
    }
    return slowest;
}

/* The heading names a pass, and the range lasts just as long as that does. */
static void check_chosen_pass(Gui *gui, const Csv *passes, gint64 net)
{
    const char *heading = gui_wait(gui, "pass-heading", "Pass * of *");
    guint row = g_ascii_strtoull(heading + strlen("Pass "), NULL, 10) - 1;
    g_autofree char *clock = g_strdup_printf("%s modelled cycles*", csv_cell(passes, row, "gross"));

    g_assert_cmpint(csv_integer(passes, row, "net"), ==, net);
    gui_wait(gui, "clock-face", clock);
}

static void clear_pass(Gui *gui)
{
    gui_click(gui, "status", "Range *");
    gui_wait(gui, "pass-heading", "Slowest of *");
}

static void test_slow_path(void)
{
    Gui *gui = gui_start("demo");

    gui_wait(gui, "functions", "fir_filter");
    gui_wait_idle(gui);
    gui_fill(gui, "GtkSearchEntry", "pid_step");
    gui_wait(gui, "functions", "1 of * rows");
    gui_click(gui, "FwpTableGrid", "pid_step");
    gui_wait(gui, "source", "pid.c");
    gui_click(gui, "source", "Time Function…");
    gui_wait(gui, "region", "pid_step=pid_step");
    gui_click(gui, "FwpRecordForm", "Start");
    gui_wait(gui, "regions", "pid_step");
    gui_wait_idle(gui);

    g_autoptr(Csv) passes =
        report_csv(gui_write(gui, "win.save", "marked.fwprof"), "--table", "passes");
    gint64 longest = csv_integer(passes, slowest_row(passes), "net");

    gui_click(gui, "FwpRegionView", "Slowest");
    check_chosen_pass(gui, passes, longest);
    gui_wait_idle(gui);
    gui_click(gui, "slow", "pid_retune");
    gui_wait(gui, "source", "pid_retune");

    g_autoptr(Csv) causes = csv_load(gui_write(gui, "win.export-table", "slow.csv"));

    g_assert_cmpstr(csv_cell(causes, 0, "function"), ==, "pid_retune");
    g_assert_cmpfloat(csv_real(causes, 0, "extra_percent"), >, 50);

    /* The second line, since the source would go to a function's hottest by itself. */
    const char *line = csv_cell(causes, csv_row(causes, "kind", "line") + 1, "line");
    g_autofree char *note = g_strdup_printf("Line %s: *", line);

    gui_click(gui, "slow", line);
    gui_wait(gui, "cursor-note", note);

    clear_pass(gui);
    gui_click_at(gui, "histogram", 0.95, 0.5);
    check_chosen_pass(gui, passes, longest);

    clear_pass(gui);
    gui_click(gui, "GtkStackSwitcher", "Passes");
    gui_click(gui, "passes", "control");
    check_chosen_pass(gui, passes, csv_integer(passes, 0, "net"));
    gui_quit(gui);
}

static void assert_same_self(const char *exported, const Csv *expected)
{
    g_autoptr(Csv) shown = csv_load(exported);

    g_assert_cmpint(csv_sum(expected, "self"), >, 0);
    g_assert_cmpint(csv_sum(shown, "self"), ==, csv_sum(expected, "self"));
}

static void check_conditions(Gui *gui, const char *recording)
{
    g_autoptr(Csv) when = report_csv(recording, "--when", "rpm>300");
    g_autoptr(Csv) both = report_csv(recording, "--during", "pid", "--when", "rpm>300");

    g_assert_cmpint(csv_sum(both, "self"), <, csv_sum(when, "self"));
    /* With no window manager, a popover does not reliably stay open, so this uses its actions. */
    gui_wait(gui, "status", "Only While");
    gui_activate(gui, "win.only-when", "rpm>300");
    gui_wait(gui, "status", "While rpm>300");
    assert_same_self(gui_write(gui, "win.export-table", "when.csv"), when);

    gui_activate(gui, "win.only-during", "pid");
    gui_wait(gui, "status", "During pid");
    assert_same_self(gui_write(gui, "win.export-table", "both.csv"), both);
    gui_activate(gui, "win.clear-filter", NULL);
    gui_wait_gone(gui, "status", "During pid");
}

static void check_misses(Gui *gui, const char *recording)
{
    g_autoptr(Csv) regions = report_csv(recording, "--table", "regions");
    g_autoptr(Csv) lanes = csv_load(gui_write(gui, "win.export-timeline", "lanes.csv"));
    gint64 n_flags = 0;

    for (guint row = 0; row < lanes->rows->len; row++)
        n_flags += g_str_equal(csv_cell(lanes, row, "kind"), "miss");
    g_assert_cmpint(n_flags, >, 0);
    g_assert_cmpint(n_flags, ==, csv_integer(regions, 0, "misses"));
}

static void check_comparison(Gui *gui, const char *recording)
{
    const char *base = RECORD("base.fwprof", "--duration", "50ms");
    g_autoptr(Outcome) expected = run_fwprof("compare", base, recording, "--format", "csv");
    g_autofree char *shown = NULL;

    gui_activate(gui, "win.compare", base);
    gui_wait(gui, "comparison", "grew");
    g_assert_true(
        g_file_get_contents(gui_write(gui, "win.export-table", "change.csv"), &shown, NULL, NULL));
    g_assert_cmpstr(shown, ==, expected->out);
    gui_click(gui, "status", "Baseline base.fwprof");
    gui_wait_gone(gui, "tables", "Comparison");
}

static void test_states(void)
{
    const char *recording = RECORD("states.fwprof", "--duration", "300ms", "--watch", "rpm",
                                   "--region", "pid=pid_step", "--deadline", "pid=2000");
    Gui *gui = gui_start("open", recording);

    gui_wait(gui, "tables", "Regions");
    check_misses(gui, recording);
    check_conditions(gui, recording);
    check_comparison(gui, recording);
    gui_quit(gui);
}

static void check_callers(Gui *gui, const char *recording)
{
    g_autoptr(Csv) functions = report_csv(recording);
    guint step = csv_row(functions, "function", "pid_step");

    gui_click(gui, "tables", "Callers");
    gui_wait(gui, "callers", "control_step");

    g_autoptr(Csv) links = csv_load(gui_write(gui, "win.export-table", "callers.csv"));
    guint caller = csv_row(links, "relation", "caller");

    g_assert_cmpint(csv_integer(links, caller, "calls"), ==, csv_integer(functions, step, "calls"));
    g_assert_cmpint(csv_integer(links, caller, "total"), ==, csv_integer(functions, step, "total"));
    g_assert_cmpstr(csv_cell(links, csv_row(links, "function", "pid_retune"), "relation"), ==,
                    "callee");
}

static void find_in_source(Gui *gui, const char *text)
{
    g_autofree char *line = g_strconcat("*", text, "*", NULL);

    gui_wait_idle(gui);
    gui_click(gui, "GtkSourceView", "?*");
    gui_press(gui, "ctrl+f");
    gui_fill(gui, "source-search", text);
    gui_wait(gui, "GtkSourceView", line);
    gui_press(gui, "Escape");
    gui_wait_gone(gui, "source-search", "*");
}

/* The two lines are in the straight run at the end of pid_retune, so each call passes once. */
static void check_marked_lines(Gui *gui)
{
    find_in_source(gui, "integral_gain = ");
    gui_press(gui, "Home shift+Down shift+Down");
    gui_click(gui, "source", "Time Lines *");
    gui_wait(gui, "region", "pid_*=pid.c:*..*");
    gui_fill(gui, "duration", "300ms");
    gui_press(gui, "Return");
    gui_wait(gui, "regions", "pid_*");

    const char *recording = gui_write(gui, "win.save", "lines.fwprof");
    g_autoptr(Csv) regions = report_csv(recording, "--table", "regions");
    g_autoptr(Csv) functions = report_csv(recording);

    g_assert_cmpint(csv_integer(regions, 0, "count"), ==,
                    csv_integer(functions, csv_row(functions, "function", "pid_retune"), "calls"));
}

static void test_source(void)
{
    const char *recording = RECORD("source.fwprof", "--duration", "300ms");
    Gui *gui = gui_start("open", recording);

    gui_wait(gui, "tables", "Coverage");
    gui_wait_gone(gui, "tables", "Regions");
    gui_wait_gone(gui, "tables", "Variables");
    gui_click(gui, "functions", "pid_step");
    gui_wait(gui, "source", "pid.c");
    check_callers(gui, recording);

    gui_press(gui, "shift+F7");
    gui_wait(gui, "cursor-note", "Line *: Partly executed (*never*");

    find_in_source(gui, "  pid_retune(");
    gui_press(gui, "F12");
    gui_wait(gui, "source", "pid_retune");
    check_marked_lines(gui);
    gui_quit(gui);
}

static void test_rebuild(void)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;

    g_assert_true(g_file_get_contents(built_path("data/demo/motor.elf"), &bytes, &size, NULL));

    const char *firmware = scratch_file("rebuilt.elf", bytes, size);
    Gui *gui = gui_start("open", firmware);

    gui_fill(gui, "duration", "20ms");
    gui_press(gui, "Return");
    gui_wait(gui, "AdwHeaderBar", "*not saved");
    gui_activate(gui, "win.keep-baseline", NULL);
    g_assert_true(g_file_set_contents(firmware, bytes, (gssize)size, NULL));
    gui_click(gui, "notices", "Record Again");
    gui_click(gui, "AdwMessageDialog", "Discard");
    gui_wait_gone(gui, "notices", "*rebuilt since*");
    gui_wait_idle(gui);
    gui_wait(gui, "comparison", "same");
    gui_write(gui, "win.save", "again.fwprof");

    gui_click(gui, "tables", "Flame");
    gui_wait(gui, "flame", "*");
    gui_activate(gui, "win.inlines", NULL);
    gui_click(gui, "tables", "Functions");
    gui_wait_idle(gui);

    g_autoptr(Csv) apart = csv_load(gui_write(gui, "win.export-table", "apart.csv"));
    g_autoptr(Csv) folded = report_csv(scratch_path("again.fwprof"));

    g_assert_cmpuint(apart->rows->len, >, folded->rows->len);
    gui_quit(gui);
}

int main(int argc, char **argv)
{
    gui_test_init(&argc, &argv);
    g_test_add_func("/views/slow-path", test_slow_path);
    g_test_add_func("/views/states", test_states);
    g_test_add_func("/views/source", test_source);
    g_test_add_func("/views/rebuild", test_rebuild);
    return g_test_run();
}
