/* Simulating with the recording written, beside QEMU with a plugin that keeps the same profile. */
#include "board.h"

#include <math.h>
#include <stdio.h>

#define N_RUNS 3
#define WITH_PLUGIN                                                                                \
    "-icount", "shift=5,sleep=off", "-plugin", built_path("tests/sim/libqemu-profile.so")

static const struct {
    const char *name, *file, *flags, *board;
} programs[] = {
    {"kernels, M3 -O2", "kernels.c", CORTEX_M3 AT_ZERO "-O2 -DROUNDS=25000", "mps2-an385"},
    {"kernels, M3 -O0", "kernels.c", CORTEX_M3 AT_ZERO "-O0 -DROUNDS=6000", "mps2-an385"},
    {"kernels, M0 -Os", "kernels.c", CORTEX_M0 AT_ZERO "-Os -DROUNDS=20000", "mps2-an385"},
    {"newlib, M3 -O2", "library.c", CORTEX_M3 AT_ZERO "-O2 -DROUNDS=8000", "mps2-an385"},
    {"newlib, M0 -O2", "library.c", CORTEX_M0 AT_ZERO "-O2 -DROUNDS=4000", "mps2-an385"},
    {"floats, M4 -O2", "floats.c", CORTEX_M4 AT_ZERO "-O2 -DROUNDS=10000", "mps2-an386"},
    {"doubles, M7 -O2", "floats.c", CORTEX_M7 AT_ZERO "-O2 -DROUNDS=10000 -DREAL=double",
     "mps2-an500"},
    {"kernels, RV32 -O2", "kernels.c", RV32IMAC "-O2 -DROUNDS=25000", "virt"},
    {"picolibc, RV32 -O2", "library.c", RV32IMAFC "-O2 -DROUNDS=8000", "virt"},
    {"floats, RV32 -O2", "floats.c", RV32IMAFC "-O2 -DROUNDS=10000", "virt"},
};

static gboolean is_riscv(const char *board)
{
    return g_str_equal(board, "virt");
}

static Outcome *run_qemu(const char *board)
{
    if (is_riscv(board))
        return run_program("qemu-system-riscv32", QEMU_VIRT, WITH_PLUGIN);
    return run_program("qemu-system-arm", "-M", board, "-nic", "none", "-display", "none",
                       "-semihosting", WITH_PLUGIN, "-kernel", ELF);
}

/* Prints a row, and returns our speed as a multiple of QEMU's. */
static double compare(const char *name, const char *board)
{
    double ours = INFINITY, theirs = INFINITY, n_counted = 0;

    for (guint run = 0; run < N_RUNS; run++) {
        g_autoptr(Outcome) simulator = simulate();
        g_autoptr(Outcome) qemu = run_qemu(board);

        g_assert_cmpint(simulator->status, ==, 0);
        g_assert_cmpint(qemu->status, ==, 0);
        ours = MIN(ours, simulator->cpu_seconds);
        theirs = MIN(theirs, qemu->cpu_seconds);
        n_counted = g_ascii_strtod(qemu->out, NULL);
    }

    g_autoptr(Csv) health = table("health");
    double n_instructions = (double)lookup(health, "instructions", "value");

    g_assert_cmpfloat_with_epsilon(n_counted / n_instructions, 1, 0.01);
    printf("%-18s %6.0f M %9.0f MIPS %9.0f MIPS %7.2f×\n", name, n_instructions / 1e6,
           n_instructions / ours / 1e6, n_instructions / theirs / 1e6, theirs / ours);
    return theirs / ours;
}

int main(int argc, char **argv)
{
    const guint n_programs = G_N_ELEMENTS(programs);
    double product = 1;

    test_init(&argc, &argv);
    setlinebuf(stdout);
    printf("%-18s %8s %14s %14s %8s\n", "by CPU time", "run", "fwprof", "QEMU", "ratio");
    for (guint i = 0; i < n_programs; i++) {
        (is_riscv(programs[i].board) ? build_riscv_file : build_file)(programs[i].file,
                                                                      programs[i].flags);
        product *= compare(programs[i].name, programs[i].board);
    }
    printf("geometric mean %.2f×\n", pow(product, 1.0 / n_programs));
    return 0;
}
