#include "board.h"

void run_compiler(const char *flags, const char *source)
{
    g_autofree char *command =
        g_strdup_printf("arm-none-eabi-gcc -mthumb -g '%s' %s -o '%s'", source, flags, ELF);
    g_auto(GStrv) argv = NULL;

    g_assert_true(g_shell_parse_argv(command, NULL, &argv, NULL));
    assert_succeeds(run_argv((const char *const *)argv));
}

static void build_with_start_up(const char *source, const char *flags)
{
    const char *folder = source_path("tests/sim/firmware");
    g_autofree char *all = g_strdup_printf(
        "%s -nostartfiles --specs=nosys.specs -I'%s' -T'%s/board.ld' '%s/start.c' -lm", flags,
        folder, folder, folder);

    run_compiler(all, source);
}

void build_file(const char *name, const char *flags)
{
    g_autofree char *source = g_build_filename(source_path("tests/sim/firmware"), name, NULL);

    build_with_start_up(source, flags);
}

void build_text(const char *text, const char *flags)
{
    g_autofree char *source = g_strconcat("#include \"board.h\"\n", text, NULL);

    build_with_start_up(scratch_file("test.c", source, -1), flags);
}

gint64 lookup(const Csv *csv, const char *name, const char *column)
{
    return csv_integer(csv, csv_row(csv, csv->header[0], name), column);
}

void assert_kernel_takes(const char *core, gint64 cycles)
{
    assert_succeeds(simulate("--cpu", core));

    g_autoptr(Csv) functions = table("functions");
    g_assert_cmpint(lookup(functions, "kernel", "self"), ==, cycles);
    g_assert_cmpint(lookup(functions, "kernel", "max"), ==, cycles);
}
