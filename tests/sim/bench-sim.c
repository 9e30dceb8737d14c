/* Simulating with the recording written, beside QEMU with a plugin that keeps the same profile:
 * first as it is by default, and then with both caches modelled on both sides. */
#include "board.h"

#include <math.h>
#include <stdio.h>

#define CACHE "4096,2,32" /* as in the plugin */
#define N_FLAT_FUNCTIONS 600
#define N_FLAT_ROUNDS 2000

typedef struct {
    const char *name, *file, *flags, *board;
} Program;

static const Program programs[] = {
    {"kernels, M3 -O2", "kernels.c", CORTEX_M3 AT_ZERO "-O2 -DROUNDS=40000", "mps2-an385"},
    {"kernels, M0 -O0", "kernels.c", CORTEX_M0 AT_ZERO "-O0 -DROUNDS=6000", "mps2-an385"},
    {"newlib, M3 -O2", "library.c", CORTEX_M3 AT_ZERO "-O2 -DROUNDS=10000", "mps2-an385"},
    {"floats, M4 -O2", "floats.c", CORTEX_M4 AT_ZERO "-O2 -DROUNDS=15000", "mps2-an386"},
    {"doubles, M7 -O2", "floats.c", CORTEX_M7 AT_ZERO "-O2 -DROUNDS=15000 -DREAL=double",
     "mps2-an500"},
    {"kernels, RV32 -O2", "kernels.c", RV32IMAC "-O2 -DROUNDS=40000", "virt"},
    {"picolibc, RV32 -O2", "library.c", RV32IMAFC "-O2 -DROUNDS=10000", "virt"},
    {"floats, RV32 -O2", "floats.c", RV32IMAFC "-O2 -DROUNDS=15000", "virt"},
    {"RTOS, M3 -O2", "messages.c", CORTEX_M3 AT_ZERO "-O2 -DROUNDS=80000", "mps2-an385"},
    {"flat, M3 -O1", NULL, CORTEX_M3 AT_ZERO "-O1", "mps2-an385"},
};

static gboolean is_riscv(const Program *program)
{
    return g_str_equal(program->board, "virt");
}

/* Like a generated controller: hundreds of different functions with no loop, each run in turn. */
static char *write_flat_program(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GString *text = g_string_new("uint32_t inputs[128], outputs[128];\n");

    for (guint i = 0; i < N_FLAT_FUNCTIONS; i++) {
        g_string_append_printf(text, "NOINLINE uint32_t step_%u(uint32_t x) {\n", i);
        for (guint j = 0; j < 5; j++) {
            guint32 bits = g_rand_int(random);

            g_string_append_printf(text,
                                   "if (inputs[%u] & %u) x += outputs[%u] ^ %u;"
                                   "else { outputs[%u] = x; x = x * %u + (x >> 3); }\n",
                                   bits & 127, 1 << (bits >> 7 & 7), bits >> 10 & 127, i % 256,
                                   bits >> 17 & 127, bits >> 24);
        }
        g_string_append(text, "return x; }\n");
    }
    g_string_append_printf(text,
                           "int main(void) { uint32_t x = 1; for (int i = 0; i < %d; i++) {"
                           "inputs[i %% 128] = x >> 8;\n",
                           N_FLAT_ROUNDS);
    for (guint i = 0; i < N_FLAT_FUNCTIONS; i++)
        g_string_append_printf(text, "x = step_%u(x);\n", i);
    return g_string_free(g_string_append(text, "} return 0; }\n"), FALSE);
}

static void build(const Program *program)
{
    g_autofree char *text = program->file ? NULL : write_flat_program();

    if (text)
        build_text(text, program->flags);
    else
        (is_riscv(program) ? build_riscv_file : build_file)(program->file, program->flags);
}

static Outcome *run_qemu(const Program *program, gboolean has_caches)
{
    g_autofree char *plugin = g_strconcat(built_path("tests/sim/libqemu-profile.so"),
                                          has_caches ? ",caches=on" : "", NULL);

    if (is_riscv(program))
        return run_program("qemu-system-riscv32", QEMU_VIRT, "-icount", "shift=5,sleep=off",
                           "-plugin", plugin);
    return run_program("qemu-system-arm", "-M", program->board, "-nic", "none", "-display", "none",
                       "-semihosting", "-icount", "shift=5,sleep=off", "-plugin", plugin, "-kernel",
                       ELF);
}

/* Prints its columns, and returns our speed as a multiple of QEMU's. */
static double compare(const Program *program, gboolean has_caches)
{
    g_autoptr(Outcome) ours =
        has_caches ? simulate("--icache", CACHE, "--dcache", CACHE) : simulate();
    g_autoptr(Outcome) qemu = run_qemu(program, has_caches);

    g_assert_cmpint(ours->status, ==, 0);
    g_assert_cmpint(qemu->status, ==, 0);

    g_autoptr(Csv) health = table("health");
    double millions = (double)lookup(health, "instructions", "value") / 1e6;
    double ratio = qemu->cpu_seconds / ours->cpu_seconds;

    /* The plugin counts whole blocks, even those that QEMU leaves early to reach a device. */
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(qemu->out, NULL) / 1e6 / millions, 1, 0.05);
    if (!has_caches)
        printf("%-19s %5.0f M", program->name, millions);
    printf(" %9.0f %6.0f %6.2f×", millions / ours->cpu_seconds, millions / qemu->cpu_seconds,
           ratio);
    return ratio;
}

int main(int argc, char **argv)
{
    const guint n_programs = G_N_ELEMENTS(programs);
    double product = 1, product_with_caches = 1;

    test_init(&argc, &argv);
    setlinebuf(stdout);
    printf("%-19s %7s %9s %6s %7s %9s %6s %7s\n", "MIPS, by CPU time", "run", "fwprof", "QEMU",
           "ratio", "caches", "QEMU", "ratio");
    for (const Program *program = programs; program < programs + n_programs; program++) {
        build(program);
        product *= compare(program, FALSE);
        product_with_caches *= compare(program, TRUE);
        printf("\n");
    }
    printf("%-44s %6.2f× %23.2f×\n", "geometric mean", pow(product, 1.0 / n_programs),
           pow(product_with_caches, 1.0 / n_programs));
    return 0;
}
