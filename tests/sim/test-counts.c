/* Every instruction's count, against the log of QEMU running one instruction at a time. */
#include "board.h"

#include <stdio.h>

#define LOG_EACH_INSTRUCTION "-singlestep", "-d", "exec,nochain", "-D", scratch_path("qemu.log")

typedef struct {
    const char *flags, *board;
} Build;

/* Address → count. A line is "Trace 0: HOST [FLAGS/PC/…". */
static GHashTable *read_log(const char *path)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    FILE *log = fopen(path, "re");
    char line[256];

    g_assert_nonnull(log);
    while (fgets(line, sizeof line, log)) {
        if (g_str_has_prefix(line, "Trace")) {
            gpointer pc = GUINT_TO_POINTER(strtoul(strchr(line, '/') + 1, NULL, 16));
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, pc));

            g_hash_table_insert(counts, pc, GUINT_TO_POINTER(count + 1));
        }
    }
    fclose(log);
    return counts;
}

static Outcome *build_and_log(const Build *build)
{
    if (g_str_equal(build->board, "virt")) {
        build_riscv_file("library.c", build->flags);
        /* The board's own boot ROM is left out. */
        return run_program("qemu-system-riscv32", QEMU_VIRT, LOG_EACH_INSTRUCTION, "-dfilter",
                           "0x80000000+0x400000");
    }
    build_file("library.c", build->flags);
    return run_program("qemu-system-arm", "-M", build->board, "-nic", "none", "-display", "none",
                       "-semihosting", LOG_EACH_INSTRUCTION, "-kernel", ELF);
}

static void test_counts(gconstpointer build)
{
    g_autoptr(Outcome) qemu = build_and_log(build);
    g_autoptr(Outcome) ours = simulate();
    g_autofree char *printed = g_strconcat(ours->out, ours->err, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(qemu->err), "\n", -1);

    g_assert_cmpint(qemu->status, ==, 0);
    g_assert_cmpint(ours->status, ==, 0);
    g_assert_nonnull(strstr(printed, lines[g_strv_length(lines) - 1]));

    g_autoptr(GHashTable) expected = read_log(scratch_path("qemu.log"));
    g_autoptr(Csv) instructions = table("instructions");
    g_autoptr(Csv) health = table("health");

    g_assert_cmpuint(g_hash_table_size(expected), >, 2000);
    for (guint i = 0; i < instructions->rows->len; i++) {
        gpointer pc = GUINT_TO_POINTER(csv_integer(instructions, i, "address"));

        g_assert_cmpint(csv_integer(instructions, i, "count"), ==,
                        GPOINTER_TO_UINT(g_hash_table_lookup(expected, pc)));
        g_hash_table_remove(expected, pc);
    }
    g_assert_cmpuint(g_hash_table_size(expected), ==, 0);
    g_assert_cmpint(csv_sum(instructions, "count"), ==, lookup(health, "instructions", "value"));
    g_assert_cmpint(csv_sum(instructions, "self"), ==, lookup(health, "cycles", "value"));

    /* The stack is right again after longjmp and after the library's hand-written routines. */
    g_autoptr(Csv) tree = table("calltree");
    g_autoptr(Csv) threads = table("threads");

    g_assert_cmpuint(threads->rows->len, ==, 1);
    for (guint i = 0; i < tree->rows->len; i++)
        if (strstr(csv_cell(tree, i, "path"), "fflush"))
            g_assert_null(strstr(csv_cell(tree, i, "path"), "longjmp"));
}

int main(int argc, char **argv)
{
    static const Build builds[] = {
        {CORTEX_M0 AT_ZERO "-O0", "microbit"},
        {CORTEX_M0 AT_ZERO "-O2", "microbit"},
        {CORTEX_M0 AT_ZERO "-Os", "microbit"},
        {CORTEX_M0 AT_ZERO "-O2 -flto", "microbit"},
        {CORTEX_M3 AT_ZERO "-O0", "mps2-an385"},
        {CORTEX_M3 AT_ZERO "-O2", "mps2-an385"},
        {CORTEX_M3 AT_ZERO "-Os", "mps2-an385"},
        {CORTEX_M3 AT_ZERO "-O2 -flto", "mps2-an385"},
        {CORTEX_M4 AT_ZERO "-O2", "mps2-an386"},
        {CORTEX_M7 AT_ZERO "-O3", "mps2-an500"},
        {CORTEX_M23 AT_SECURE "-Os", "mps2-an505"},
        {CORTEX_M33 AT_SECURE "-O2", "mps2-an505"},
        {"-march=rv32i -mabi=ilp32 -O0", "virt"},
        {RV32IMAC "-Os -msave-restore", "virt"},
        {RV32IMAFC "-O2", "virt"},
    };

    test_init(&argc, &argv);
    for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autofree char *path =
            g_strdup_printf("/counts/%s/%s", builds[i].board, strrchr(builds[i].flags, '-') + 1);

        g_test_add_data_func(path, &builds[i], test_counts);
    }
    return g_test_run();
}
