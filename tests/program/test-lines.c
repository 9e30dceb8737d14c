/* Lines and inlined code, against addr2line wherever it is right. */
#include "firmware.h"
#include "program/instructions.h"

static void write_sources(void)
{
    write_file("include/clamp.h", "static inline int limit(int x, int top)\n"
                                  "{\n"
                                  "    return x > top ? top : x;\n"
                                  "}\n"
                                  "static inline int clamp(int x)\n"
                                  "{\n"
                                  "    return -limit(-limit(x, 100), 50);\n"
                                  "}\n");
    write_file("src/a.c", "#include \"../include/clamp.h\"\n"
                          "__attribute__((used)) int sum(const volatile int *values, int n)\n"
                          "{\n"
                          "    int total = 0;\n"
                          "    for (int i = 0; i < n; i++)\n"
                          "        total += clamp(values[i]);\n"
                          "    return total;\n"
                          "}\n");
    write_file("src/b.c", "#include \"clamp.h\"\n"
                          "__attribute__((used)) int step(volatile int *x)\n"
                          "{\n"
                          "    return *x ? clamp(*x) + 1 : 7;\n"
                          "}\n");
}

static void append_frame(GString *text, const FwpProgram *program, const FwpScope *scope,
                         guint file, guint line)
{
    guint n_files;
    const char *path = fwp_program_files(program, &n_files)[file];

    g_string_append_printf(text, "%s\n%s:%u\n", scope->function->name, strrchr(path, '/') + 1,
                           line);
}

static void assert_agrees_with_addr2line(const FwpProgram *program)
{
    g_autoptr(GString) addresses = g_string_new(NULL);
    g_autoptr(GString) ours = g_string_new(NULL);
    guint n_instructions, n_known = 0;
    const FwpInstruction *instructions = fwp_program_instructions(program, &n_instructions);

    for (guint i = 0; i < n_instructions; i++) {
        const FwpLineSpan *span = fwp_program_line_at(program, instructions[i].address);
        const FwpScope *scope = fwp_program_scope_at(program, instructions[i].address);

        if (!span)
            continue;
        n_known++;
        g_string_append_printf(addresses, " 0x%lx", (gulong)instructions[i].address);
        append_frame(ours, program, scope, span->file, span->line);
        for (; scope->parent; scope = scope->parent)
            append_frame(ours, program, scope->parent, scope->call_file, scope->call_line);
    }
    g_assert_cmpuint(n_known * 2, >, n_instructions);
    g_autofree char *theirs =
        shell("llvm-addr2line -fis -e firmware.elf %s | cut -d' ' -f1", addresses->str);
    g_assert_cmpstr(ours->str, ==, theirs);
}

static void test_toolchains(void)
{
    static const char *const commands[] = {
        GCC "-gdwarf-2",
        GCC "-gdwarf-3",
        GCC "-gdwarf-4",
        GCC "-gdwarf-5",
        GCC "-g -flto",
        GCC "-g -gz",
        GCC "-g -mbig-endian",
        CLANG "-gdwarf-5 --target=thumbv7m-none-eabi",
        CLANG "-gdwarf-4 --target=riscv32-none-elf -mno-relax",
        CLANG "-g --target=powerpc-linux-gnu",
        CLANG "-g -gdwarf64 --target=aarch64-linux-gnu",
    };

    write_sources();
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_test_message("%s", commands[i]);
        g_autoptr(FwpProgram) program = build("%s -O2 -Iinclude src/a.c src/b.c", commands[i]);
        const FwpFunction *limit = function_named(program, "limit");
        guint n_files;

        assert_agrees_with_addr2line(program);
        /* Both units inline the header's functions, and reach it by different paths. */
        fwp_program_files(program, &n_files);
        g_assert_cmpuint(n_files, ==, 3);
        g_assert_cmpuint(limit->file, ==, file_named(program, "/include/clamp.h"));
        g_assert_cmpuint(limit->line, ==, 1);
        g_assert_cmpuint(limit->size, ==, 0);
    }
}

static void test_mixed_versions(void)
{
    write_sources();
    run_shell(GCC "-O2 -gdwarf-4 -c src/a.c; " CLANG
                  "--target=thumbv7m-none-eabi -O2 -gdwarf-5 -Iinclude -c src/b.c");
    g_autoptr(FwpProgram) program = build(GCC "a.o b.o");

    assert_agrees_with_addr2line(program);
    g_assert_cmpuint(function_named(program, "sum")->file, ==, file_named(program, "/a.c"));
    g_assert_cmpuint(function_named(program, "step")->file, ==, file_named(program, "/b.c"));
}

static void test_rows_at_one_address(void)
{
    write_file("a.s", ".syntax unified\n.file 1 \"a.c\"\n.type f,%function\nf:\n"
                      ".loc 1 10\n.loc 1 11\n.loc 1 12 0 is_stmt 0\nnop\n"
                      ".loc 1 0\nnop\n"
                      ".loc 1 13\nbx lr\n"
                      ".section .debug_abbrev\n.byte 1, 0x11, 0, 0x10, 0x17, 0, 0, 0\n"
                      ".section .debug_info\n.word 12\n.short 4\n.word 0\n.byte 4, 1\n.word 0\n");
    g_autoptr(FwpProgram) program = build(CLANG AT_FLASH "--target=thumbv7m-none-eabi a.s");

    g_assert_cmpuint(fwp_program_line_at(program, 0x8000000)->line, ==, 12);
    g_assert_null(fwp_program_line_at(program, 0x8000002));
    g_assert_cmpuint(fwp_program_line_at(program, 0x8000004)->line, ==, 13);
}

/* Lines 1 to 5 are dropped by the linker. One of them is just as long as first(). */
static void write_dead_code(const char *start)
{
    g_autofree char *script = g_strdup_printf(
        "SECTIONS { .text 0 : { %s KEEP(*(.text.first)) KEEP(*(.text.second)) *(.text*) }\n"
        "/DISCARD/ : { *(.ARM.exidx*) } }\n",
        start);

    write_file("a.ld", script);
    write_file("a.c", "volatile int sink;\n"
                      "static inline void burn(void) { sink++; sink *= sink; sink--; }\n"
                      "#define TEN burn(); burn(); burn(); burn(); burn(); burn(); burn();\n"
                      "void huge(void) { TEN TEN TEN }\n"
                      "int twin(int x) { return x + 2; }\n"
                      "int first(int x) { return x + 1; }\n"
                      "void second(void) { sink = 3; }\n");
    write_file("b.c", "int stranger(int x) { return x + 3; }\n");
    write_file("start.s", ".syntax unified\n.section .start,\"ax\"\n.thumb_func\n"
                          "start: nop\n b start\n");
}

static void assert_lives_on_line(const FwpProgram *program, const char *name, guint line)
{
    const FwpFunction *function = function_named(program, name);

    g_assert_cmpuint(function->size, >, 0);
    for (guint64 at = function->address; at < function->address + function->size; at++) {
        const FwpLineSpan *span = fwp_program_line_at(program, at);

        g_assert_true(fwp_program_scope_at(program, at)->function == function);
        g_assert_true(span || at > function->address);
        if (span)
            g_assert_cmpuint(span->line, ==, line);
    }
}

static void test_dead_code(void)
{
    static const char *const linkers[] = {GCC "-gdwarf-4", GCC "-gdwarf-5",
                                          CLANG "-g --target=thumbv7m-none-eabi"};
    static const struct {
        const char *start;
        const char *at_zero;
    } layouts[] = {
        {"LONG(0); LONG(0);", "0x0"},
        {"", "0x0 in first (a.c:6)"},
        {"KEEP(*(.start))", "0x0 in start (start.s:4)"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(linkers) * G_N_ELEMENTS(layouts); i++) {
        write_dead_code(layouts[i % G_N_ELEMENTS(layouts)].start);
        g_autoptr(FwpProgram) program =
            build("%s -O2 -ffunction-sections -Wl,--gc-sections -T a.ld b.c a.c start.s",
                  linkers[i / G_N_ELEMENTS(layouts)]);
        g_autofree char *at_zero = fwp_program_describe(program, 0);

        g_assert_cmpstr(at_zero, ==, layouts[i % G_N_ELEMENTS(layouts)].at_zero);
        assert_lives_on_line(program, "first", 6);
        assert_lives_on_line(program, "second", 7);
        g_assert_cmpuint(count_functions(program, "huge") + count_functions(program, "burn") +
                             count_functions(program, "twin"),
                         ==, 0);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/lines/toolchains", test_toolchains);
    g_test_add_func("/lines/mixed-versions", test_mixed_versions);
    g_test_add_func("/lines/rows-at-one-address", test_rows_at_one_address);
    g_test_add_func("/lines/dead-code", test_dead_code);
    return g_test_run();
}
