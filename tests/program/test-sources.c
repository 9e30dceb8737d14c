#include "firmware.h"
#include "program/sources.h"

#define NOT_FOUND (-1)

static const char source[] = "#define SCALE(x) ((x) * 1000)\n"
                             "volatile int sink; /* 5 \xc2\xb5s */\n"
                             "\n"
                             "int scale(int x)\n"
                             "{\n"
                             "    if (x  >  SCALE(3)) /* too large */ sink = x;\n"
                             "    return SCALE(x) + sink;\n"
                             "}\n"
                             "\n"
                             "void run(void)\n"
                             "{\n"
                             "    sink = scale(sink);\n"
                             "    sink++;\n"
                             "}\n";

static int state_of(const FwpProgram *program, const char *name, const char *const *maps)
{
    g_autoptr(FwpSource) found = fwp_program_find_source(program, file_named(program, name), maps);

    return found ? (int)found->state : NOT_FOUND;
}

static void test_edits(void)
{
    static const char *const commands[] = {GCC "-g", GCC "-g -O2", GCC "-g -save-temps",
                                           GCC "-g -gno-column-info",
                                           CLANG "-gdwarf-5 --target=thumbv7m-none-eabi"};
    static const struct {
        const char *command;
        FwpSourceState state;
    } edits[] = {
        {"touch -d tomorrow", FWP_SOURCE_MATCHES},
        {"sed -i 's/$/\\r/'", FWP_SOURCE_MATCHES},
        {"sed -i '1i/* A new heading. */'", FWP_SOURCE_CHANGED},
        {"sed -i 3d", FWP_SOURCE_CHANGED},
        {"sed -i '6i\\    x++;'", FWP_SOURCE_CHANGED},
        {"sed -i 13d", FWP_SOURCE_CHANGED},
        {"truncate -s 0", FWP_SOURCE_CHANGED},
    };

    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        write_file("edited.c", source);
        g_autoptr(FwpProgram) program = build("%s edited.c", commands[i]);

        for (guint j = 0; j < G_N_ELEMENTS(edits); j++) {
            g_test_message("%s; %s", commands[i], edits[j].command);
            write_file("edited.c", source);
            run_shell("%s edited.c", edits[j].command);
            g_assert_cmpint(state_of(program, "edited.c", NULL), ==, edits[j].state);
        }
    }
}

static void test_edit_in_last_function(void)
{
    write_file("edited.c", source);
    g_autoptr(FwpProgram) program = build(GCC "-g -O2 edited.c");

    run_shell("sed -i s/1000/2000/ edited.c");
    g_assert_cmpint(state_of(program, "edited.c", NULL), ==, FWP_SOURCE_MATCHES);
    run_shell("sed -i '13i\\    sink--;' edited.c");
    g_assert_cmpint(state_of(program, "edited.c", NULL), ==, FWP_SOURCE_CHANGED);
}

static void test_moved_project(void)
{
    write_file("old/src/moved.c", source);
    write_file("old/build/moved.c", "int unrelated;\n");
    run_shell("(cd old/build; " GCC "-g ../src/moved.c -o a.elf); mv old new");
    g_autoptr(FwpProgram) program = load_elf("new/build/a.elf");
    g_autoptr(FwpSource) found = fwp_program_find_source(program, 0, NULL);

    g_assert_true(g_str_has_suffix(found->path, "/new/src/moved.c"));
    g_assert_cmpstr(found->text, ==, source);
    run_shell("rm new/src/moved.c");
    g_assert_cmpint(state_of(program, "moved.c", NULL), ==, NOT_FOUND);
}

static void test_built_on_windows(void)
{
    g_autofree char *text =
        g_strconcat("#line 1 \"c:\\\\Work\\\\fw\\\\SRC\\\\Drive.c\"\n", source, NULL);

    write_file("a.c", text);
    const char *real = write_file("far/away/src/drive.c", source);
    g_autoptr(FwpProgram) program = build(GCC "-g a.c");
    g_autofree char *map = fwp_source_map_infer("C:/Work/fw/SRC/Drive.c", real);
    g_autofree char *expected = g_strconcat("C:/Work/fw=", scratch_path("far/away"), NULL);
    g_autofree char *typed = g_strconcat("c:\\work\\FW\\=", scratch_path("far/away"), NULL);
    g_autofree char *partial = g_strconcat("C:/Work/f=", scratch_path("far/away"), NULL);

    g_assert_cmpstr(map, ==, expected);
    g_assert_cmpint(state_of(program, "C:/Work/fw/SRC/Drive.c", NULL), ==, NOT_FOUND);
    g_assert_cmpint(state_of(program, "Drive.c", ARGV(partial)), ==, NOT_FOUND);
    g_assert_cmpint(state_of(program, "Drive.c", ARGV(map)), ==, FWP_SOURCE_MATCHES);
    g_assert_cmpint(state_of(program, "Drive.c", ARGV(typed)), ==, FWP_SOURCE_MATCHES);
}

static void test_inferred_maps(void)
{
    static const char *const cases[][3] = {
        {"/src/a.c", "/home/fw/src/a.c", "/=/home/fw"},
        {"./src/a.c", "/home/fw/src/a.c", ".=/home/fw"},
        {"/build/a.c", "/home/renamed.c", "/build/a.c=/home/renamed.c"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *map = fwp_source_map_infer(cases[i][0], cases[i][1]);

        g_assert_cmpstr(map, ==, cases[i][2]);
    }
}

static void test_only_source_files(void)
{
    static const char *const names[] = {"notes.txt", "link.c", "pipe.c", "huge.c", "include/queue"};
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(text, "#line 1 \"%s\"\nvoid f%u(void) {}\n", names[i], i);
    write_file("a.c", text->str);
    write_file("notes.txt", "void f0(void) {}\n");
    write_file("include/queue", "void f4(void) {}\n");
    g_autoptr(FwpProgram) program = build(GCC "-g a.c");
    run_shell("ln -s notes.txt link.c; mkfifo pipe.c; yes | head -c 17M > huge.c");

    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpint(state_of(program, names[i], NULL), ==,
                        i < 4 ? NOT_FOUND : FWP_SOURCE_MATCHES);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/sources/edits", test_edits);
    g_test_add_func("/sources/edit-in-last-function", test_edit_in_last_function);
    g_test_add_func("/sources/moved-project", test_moved_project);
    g_test_add_func("/sources/built-on-windows", test_built_on_windows);
    g_test_add_func("/sources/inferred-maps", test_inferred_maps);
    g_test_add_func("/sources/only-source-files", test_only_source_files);
    return g_test_run();
}
