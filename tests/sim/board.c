#include "board.h"

static void compile(const char *compiler, const char *flags, const char *source)
{
    g_autofree char *command =
        g_strdup_printf("%s -g '%s' %s -o '%s'", compiler, source, flags, ELF);
    g_auto(GStrv) argv = NULL;

    g_assert_true(g_shell_parse_argv(command, NULL, &argv, NULL));
    assert_succeeds(run_argv((const char *const *)argv));
}

void run_compiler(const char *flags, const char *source)
{
    compile("arm-none-eabi-gcc -mthumb", flags, source);
}

static const char *firmware_file(const char *name)
{
    g_autofree char *path = g_build_filename("tests/sim/firmware", name, NULL);

    return source_path(path);
}

static const char *firmware_text(const char *text)
{
    g_autofree char *source = g_strconcat("#include \"board.h\"\n", text, NULL);

    return scratch_file("test.c", source, -1);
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
    build_with_start_up(firmware_file(name), flags);
}

void build_text(const char *text, const char *flags)
{
    build_with_start_up(firmware_text(text), flags);
}

static void build_with_picolibc(const char *source, const char *flags)
{
    g_autofree char *all = g_strdup_printf(
        "%s --specs=picolibc.specs --oslib=semihost --crt0=semihost -I'%s' '%s' -lm "
        "-Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=2M "
        "-Wl,--defsym=__ram=0x80200000,--defsym=__ram_size=64K",
        flags, firmware_file("."), firmware_file("riscv/host.c"));

    compile("riscv64-unknown-elf-gcc", all, source);
}

void build_riscv_file(const char *name, const char *flags)
{
    build_with_picolibc(firmware_file(name), flags);
}

void build_riscv_text(const char *text, const char *flags)
{
    build_with_picolibc(firmware_text(text), flags);
}

void assert_fact(const char *key, const char *value)
{
    g_autoptr(Csv) health = table("health");

    g_assert_cmpstr(csv_cell(health, csv_row(health, "key", key), "value"), ==, value);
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
