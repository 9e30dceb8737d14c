/* How test firmware ends, on both architectures: one that failed or hung never exits 0. */
#include "board.h"

#define PARK "for (;;);"
#define BUSY "for (volatile int i;;) i++;"
#define NO_OPTIONS ARGV("--clock", "48MHz")

typedef struct {
    const char *const *options;
    int status;
    const char *ended_by, *message;
} Case;

/* The start-up code throws main's result away, as a vendor's does. */
static void build(gconstpointer is_riscv, const char *text)
{
    g_autofree char *source = g_strconcat(
        "__attribute__((noipa)) void _exit(int status) { " PARK " }"
        "__attribute__((noipa)) void passed(void) {}",
        text, "int __wrap_main(void) { __typeof__(main) *volatile call = main; call(); " PARK " }",
        NULL);

    if (is_riscv)
        build_riscv_text(source, RV32IMAC "-O1 -Wl,--wrap=main");
    else
        build_text(source, CORTEX_M3 AT_FLASH "-O1 -Wl,--wrap=main");
}

static void check(const Case *cases)
{
    for (const Case *c = cases; c->options; c++) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

        g_strv_builder_add_many(builder, built_path("fwprof"), "record", "sim", "--elf", ELF, "-o",
                                RECORDING, NULL);
        g_strv_builder_addv(builder, (const char **)c->options);

        g_auto(GStrv) argv = g_strv_builder_end(builder);
        g_autoptr(Outcome) outcome = run_argv((const char *const *)argv);
        g_autoptr(Csv) health = table("health");

        g_test_message("%s %s: %s", c->options[0], c->ended_by, outcome->err);
        g_assert_cmpint(outcome->status, ==, c->status);
        g_assert_nonnull(strstr(outcome->err, c->message ? c->message : ""));
        g_assert_cmpstr(csv_cell(health, csv_row(health, "key", "ended_by"), "value"), ==,
                        c->ended_by);
    }
}

#define CHECK(...) check((const Case[]){__VA_ARGS__, {0}})

static void test_results(gconstpointer is_riscv)
{
    build(is_riscv, "int main(void) { static int depth; return depth++ ? 9 : main() - 9; }");
    CHECK({ARGV("--until-return"), 0, "return"}, {ARGV("--timeout", "1s"), 0, "endless_loop"},
          {ARGV("--until", "passed"), 4, "endless_loop", "passed was never reached"});

    build(is_riscv, "int main(void) { return 256; }");
    CHECK({ARGV("--until-return"), 4, "return", "status 256"},
          {NO_OPTIONS, 4, "endless_loop", "status 256"},
          {ARGV("--region", "all=main"), 4, "endless_loop", "status 256"},
          {ARGV("--duration", "1s"), 4, "duration", "status 256"});

    build(is_riscv, "int main(void) { _exit(3); }");
    CHECK({ARGV("--until-return"), 4, "exit", "status 3"},
          {NO_OPTIONS, 4, "endless_loop", "status 3"});

    build(is_riscv, "__attribute__((noipa)) int seven(void) { return 7; }"
                    "void main(void) { seven(); }");
    CHECK({ARGV("--until-return"), 0, "return"});

    build(is_riscv, "int main(void) { finish(0); }");
    CHECK({ARGV("--until-return"), 0, "exit"}, {ARGV("--timeout", "1s"), 0, "exit"},
          {ARGV("--until-text", "OK"), 4, "exit", "“OK” was never printed"});
}

static void test_hangs(gconstpointer is_riscv)
{
    build(is_riscv, "int main(void) { " BUSY " }");
    CHECK({ARGV("--timeout", "1ms"), 4, "timeout", "--timeout ran out at 0x"},
          {ARGV("--until-return", "--timeout", "1ms"), 4, "timeout", "main never returned"},
          {ARGV("--until", "passed", "--duration", "1ms"), 4, "duration", "in main"},
          {ARGV("--until-text", "OK", "--duration", "1ms"), 4, "duration", "never printed"},
          {ARGV("--fail-text", "FAIL", "--duration", "1ms"), 0, "duration"});

    g_autoptr(Outcome) interrupted =
        run_program("timeout", "--preserve-status", "0.5", built_path("fwprof"), "record", "sim",
                    "--elf", ELF, "-o", RECORDING, "--until-return");
    g_assert_cmpint(interrupted->status, !=, 0);

    build(is_riscv, "int main(void) { " PARK " }");
    CHECK({ARGV("--timeout", "1000s"), 4, "endless_loop", "did not finish"},
          {ARGV("--fail-text", "FAIL", "--duration", "1s"), 4, "endless_loop"},
          {NO_OPTIONS, 0, "endless_loop"});
}

static void test_texts(gconstpointer is_riscv)
{
    build(is_riscv,
          "int main(void) { print(\"one: PA\"); print(\"SS\\r\\ntwo: PASS\\r\\n\");"
          "  passed(); print(\"3 Tests\"); print(\" 1 FAIL\\n\"); print(\"> \");" BUSY "}");
    CHECK({ARGV("--until-text", "PASS\ntwo", "--fail-text", "FAIL"), 0, "until_text"},
          {ARGV("--until-text", "never", "--until-text", "> "), 0, "until_text"},
          {ARGV("--until", "passed", "--fail-text", "FAIL"), 0, "until"},
          {ARGV("--until-text", "Tests", "--fail-text", "FAIL"), 4, "fail_text", "printed “FAIL”"},
          {ARGV("--fail-text", "ERROR", "--fail-text", "> "), 4, "fail_text"});
    assert_refuses(simulate("--fail-text", ""), 2, "--fail-text");

    build(is_riscv, "int main(void) { print(\"OK\"); REGISTER(0x70000000) = 1; }");
    CHECK({ARGV("--until-text", "OK"), 4, "fault", "invalid write"});
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/suites/arm/results", NULL, test_results);
    g_test_add_data_func("/suites/arm/hangs", NULL, test_hangs);
    g_test_add_data_func("/suites/arm/texts", NULL, test_texts);
    g_test_add_data_func("/suites/riscv/results", "riscv", test_results);
    g_test_add_data_func("/suites/riscv/hangs", "riscv", test_hangs);
    g_test_add_data_func("/suites/riscv/texts", "riscv", test_texts);
    return g_test_run();
}
