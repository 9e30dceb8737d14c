#include "suite.h"

void copy_suite(const char *folder)
{
    if (!g_file_test(scratch_path(folder), G_FILE_TEST_EXISTS))
        assert_succeeds(
            run_program("cp", "-r", source_path("tests/coverage/firmware"), scratch_path(folder)));
}

const char *record_suite(const char *folder, const char *flags)
{
    static const char build[] =
        "cd \"$0\" && arm-none-eabi-gcc -mcpu=cortex-m3 -g -nostdlib -T link.ld "
        "-ffunction-sections -Wl,--gc-sections $1 *.c -o suite.elf";
    static guint n_recordings;
    g_autofree char *name = g_strdup_printf("suite-%u.fwprof", ++n_recordings);
    g_autofree char *elf = g_build_filename(scratch_path(folder), "suite.elf", NULL);

    copy_suite(folder);
    assert_succeeds(run_program("sh", "-c", build, scratch_path(folder), flags));
    assert_succeeds(
        run_fwprof("record", "sim", "--elf", elf, "--clock", "1MHz", "-o", scratch_path(name)));
    return scratch_path(name);
}
