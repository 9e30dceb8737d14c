/* Which function owns an address, and what it is called. */
#include "firmware.h"

#define THUMB ".syntax unified\n.thumb\n.text\n"

static const char *const with_and_without_dwarf[] = {"-g", "-g0"};

static void test_thumb_bit(void)
{
    write_file("a.c", "char first = 1, second = 2;\n"
                      "int get(void) { return first + second; }\n"
                      "void idle(void) {}\n");
    g_autoptr(FwpProgram) program =
        build(GCC AT_FLASH "-g -Os -fno-toplevel-reorder -Wl,-Tdata=0x20000000 a.c");
    guint n_functions;

    g_assert_cmpstr(name_at(program, 0x8000000), ==, "get");
    g_assert_cmphex(address_of(program, "get"), ==, 0x8000000);
    g_assert_cmphex(address_of(program, "second"), ==, 0x20000001);
    /* The literal pool starts with a $d, and is still part of its function. */
    g_assert_cmpstr(name_at(program, address_of(program, "idle") - 1), ==, "get");
    fwp_program_functions(program, &n_functions);
    g_assert_cmpuint(n_functions, ==, 2);
}

static void test_assembly(void)
{
    write_file("a.s", THUMB ".global _stext, Reset, Default_Handler, plain\n"
                            "_stext:\n"
                            ".thumb_func\nReset: nop\nloop: nop\n b loop\n"
                            "Default_Handler: b .\n"
                            ".weak ADC_Handler, NMI_Handler\n"
                            ".thumb_set ADC_Handler, Default_Handler\n"
                            ".thumb_set NMI_Handler, Default_Handler\n"
                            "plain: nop\n bx lr\n"
                            ".type table, %object\ntable: .word 1, 2\n"
                            ".thumb_func\nouter: nop\n.thumb_func\ninner: nop\n.size inner, 2\n"
                            " bx lr\n.size outer, 6\n");
    for (guint i = 0; i < G_N_ELEMENTS(with_and_without_dwarf); i++) {
        g_autoptr(FwpProgram) program = build(GCC AT_FLASH "%s a.s", with_and_without_dwarf[i]);
        const char *const owners[] = {
            "Reset", "Reset", "Reset", "Default_Handler", "plain", "plain", NULL,
            NULL,    NULL,    NULL,    "outer",           "inner", "outer", NULL};

        for (guint j = 0; j < G_N_ELEMENTS(owners); j++)
            g_assert_cmpstr(name_at(program, 0x8000000 + 2 * j), ==, owners[j]);
        g_assert_cmphex(address_of(program, "_stext"), ==, 0x8000000);
        g_assert_cmphex(address_of(program, "NMI_Handler"), ==, 0x8000006);
    }
}

static void test_clone_names(void)
{
    static const char *const names[] = {"work.part.0",
                                        "work.isra.0",
                                        "work",
                                        "work.constprop.0.isra.1",
                                        "work.cold",
                                        "other.lto_priv.0",
                                        "other.lto_priv.0.cold",
                                        "other.lto_priv.1"};
    g_autoptr(GString) text = g_string_new(THUMB);

    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        g_string_append_printf(text, ".thumb_func\n%s: bx lr\n", names[i]);
    write_file("a.s", text->str);
    g_autoptr(FwpProgram) program = build(GCC AT_FLASH "a.s");

    g_assert_cmphex(function_named(program, "work")->address, ==, 0x8000004);
    g_assert_cmpuint(function_named(program, "work")->size, ==, 10);
    for (guint i = 0; i < 5; i++)
        g_assert_cmpint(fwp_program_body_at(program, 0x8000000 + 2 * i)->is_part, ==, i % 4 == 0);
    g_assert_cmpuint(count_functions(program, "other"), ==, 2);
    g_assert_cmpuint(fwp_program_body_at(program, 0x800000a)->function->size, ==, 4);
}

static void test_real_clones(void)
{
    write_file("a.c", "volatile int sink;\n"
                      "static __attribute__((noinline)) void scale(int by, int x)\n"
                      "{ for (int i = 0; i < by; i++) sink = x / by; }\n"
                      "void one(int x) { for (;;) scale(3, x++); }\n"
                      "void two(int x) { for (;;) scale(10, x++); }\n");
    for (guint i = 0; i < G_N_ELEMENTS(with_and_without_dwarf); i++) {
        g_autoptr(FwpProgram) program =
            build(GCC "-O3 --param ipa-cp-eval-threshold=1 %s a.c", with_and_without_dwarf[i]);

        g_assert_cmpstr(name_at(program, address_of(program, "scale.constprop.0")), ==, "scale");
        g_assert_cmpstr(name_at(program, address_of(program, "scale.constprop.1")), ==, "scale");
        g_assert_cmpuint(count_functions(program, "scale"), ==, 1);
    }
}

static void test_statics_of_one_name(void)
{
    static const char *const options[] = {"-g", "-g0", "-g -flto", "-g0 -flto"};

    write_file("a.c", "static __attribute__((noipa)) int init(void) { return 1; }\n"
                      "__attribute__((used)) int a(void) { return init() + 1; }\n");
    write_file("b.c", "static __attribute__((noipa)) int init(void) { return 2; }\n"
                      "__attribute__((used)) int b(void) { return init() + 2; }\n");
    for (guint i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(FwpProgram) program = build(GCC "-O2 %s a.c b.c", options[i]);

        g_assert_cmpuint(count_functions(program, "init"), ==, 2);
    }
}

static void test_cpp_names(void)
{
    write_file("a.cpp",
               "template <class T> struct Box { T v; int get() const { return 1; } };\n"
               "struct In { In &operator>>(int &) { return *this; } };\n"
               "int put(int x) { return x; }\n"
               "int put(char x) { return x; }\n"
               "namespace io { static int read(long x) { return x; } }\n"
               "static inline __attribute__((always_inline)) int twice(int x) { return 2 * x; }\n"
               "static inline __attribute__((always_inline)) int twice(char x) { return 2 * x; }\n"
               "extern \"C\" int run(int x) {\n"
               "    In() >> x;\n"
               "    return Box<Box<int>>().get() + Box<char>().get() + io::read(x) + twice(x) +\n"
               "           twice(char(x)); }\n");
    for (guint i = 0; i < G_N_ELEMENTS(with_and_without_dwarf); i++) {
        g_autoptr(FwpProgram) program =
            build(GCC "-fno-exceptions %s a.cpp", with_and_without_dwarf[i]);
        const char *const names[] = {"Box<Box<int> >::get() const",
                                     "Box<char>::get() const",
                                     "In::operator>>(int&)",
                                     "put(int)",
                                     "put(char)",
                                     "io::read(long)",
                                     "run"};

        for (guint j = 0; j < G_N_ELEMENTS(names); j++)
            g_assert_cmphex(function_named(program, names[j])->address, ==,
                            address_of(program, names[j]));
        g_assert_cmpstr(name_at(program, address_of(program, "Box<Box<int>>::get")), ==, names[0]);
        g_assert_cmpuint(count_functions(program, "twice(int)"), ==, i == 0);
        g_assert_cmpuint(count_functions(program, "twice(char)"), ==, i == 0);
    }
}

static void test_rust_names(void)
{
    write_file(
        "a.map",
        "00001000 T _ZN5motor3pid4step17h0123456789abcdefE\n"
        "00001010 t _ZN45_$LT$motor..Pid$u20$as$u20$core..ops..Add$GT$3add17h9f3a5c7e1b2d4680E"
        ".llvm.123\n"
        "00001020 T _RNvNtCs1234_5motor6filter5apply\n");
    g_autoptr(FwpProgram) program = load_map("a.map");

    g_assert_cmpstr(name_at(program, 0x1000), ==, "motor::pid::step");
    g_assert_cmpstr(name_at(program, 0x1010), ==, "<motor::Pid as core::ops::Add>::add");
    g_assert_cmpstr(name_at(program, 0x1020), ==, "motor::filter::apply");
}

static void test_code_outside_text(void)
{
    write_file("a.c", "__attribute__((section(\".flash.text\"))) int slow(void) { return 1; }\n"
                      "__attribute__((section(\".ramfunc\"))) int fast(void) { return 2; }\n");
    write_file("a.ld", "SECTIONS { .flash.text 0x1000 : { *(.flash.text) }\n"
                       "           .ramfunc 0x20000000 : AT(0x2000) { *(.ramfunc) } }\n");
    g_autoptr(FwpProgram) program = build(GCC "-g -O2 -T a.ld a.c");
    guint n_segments;
    const FwpSegment *segments = fwp_program_segments(program, &n_segments);
    g_autofree char *text = fwp_program_describe(program, 0x20000000);

    g_assert_cmpstr(name_at(program, 0x1000), ==, "slow");
    g_assert_cmpstr(text, ==, "0x20000000 in fast (a.c:2)");
    g_assert_null(name_at(program, 0x2000));
    g_assert_cmpuint(n_segments, ==, 2);
    g_assert_cmphex(segments[1].load_address, ==, 0x2000);
    g_assert_cmpmem(segments[1].bytes, segments[1].n_bytes, "\x02\x20\x70\x47", 4);
    g_assert_cmpstr(fwp_program_machine(program)->cpu_name, ==, "7-M");
    g_assert_cmpint(fwp_program_machine(program)->cpu_profile, ==, 'M');
}

static void test_several_images(void)
{
    write_file("boot.c", "int main(void) { return 1; }\n");
    write_file("app.c", "\nint main(void) { return 2; }\n");
    run_shell(GCC AT_FLASH "-g boot.c -o boot.elf; " GCC AT_FLASH "-g app.c -o app.elf");
    g_autoptr(FwpProgram) apart = load_elf("boot.elf", "app.elf@0x4000");
    g_autoptr(FwpProgram) together = load_elf("boot.elf", "app.elf");
    g_autofree char *moved = fwp_program_describe(apart, 0x8004000);
    g_autofree char *shared = fwp_program_describe(together, 0x8000000);

    g_assert_cmpuint(count_functions(apart, "main"), ==, 2);
    g_assert_cmpstr(moved, ==, "0x8004000 in main (app.c:2)");
    g_assert_null(fwp_program_warnings(apart)[0]);
    g_assert_cmpstr(shared, ==, "0x8000000 in main (boot.c:1)");
    g_assert_true(g_pattern_match_simple("*app.elf: overlaps *boot.elf from 0x8000000*",
                                         fwp_program_warnings(together)[0]));
}

static void test_maps_agree_with_the_elf(void)
{
    static const char *const commands[] = {
        "arm-none-eabi-nm",
        "arm-none-eabi-nm -S",
        "arm-none-eabi-nm -SCl",
        "arm-none-eabi-nm -n --special-syms",
        "nm -S",
    };

    write_file("a.cpp", "short level = 3;\n"
                        "int add(int a, const char *b) { return a + *b + level; }\n"
                        "static int hidden(int a) { return a + 1; }\n"
                        "extern \"C\" __attribute__((weak)) int hook() { return hidden(1); }\n");
    g_autoptr(FwpProgram) elf = build(GCC AT_FLASH "-g -fno-exceptions a.cpp");
    guint n_bodies;
    const FwpBody *bodies = fwp_program_bodies(elf, &n_bodies);

    g_assert_cmpuint(n_bodies, ==, 3);
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        run_shell("%s firmware.elf | sed 's/$/\\r/' > a.map", commands[i]);
        g_autoptr(FwpProgram) map = load_map("a.map");

        for (guint j = 0; j < n_bodies; j++) {
            g_assert_cmpstr(name_at(map, bodies[j].address), ==, bodies[j].function->name);
            g_assert_cmpstr(name_at(map, bodies[j].end - 1), ==, bodies[j].function->name);
        }
        g_assert_null(name_at(map, address_of(elf, "level")));
        g_assert_null(fwp_program_warnings(map)[0]);
    }
}

static void test_system_map(void)
{
    write_file("System.map", "ffffffff81000000 T _stext\n"
                             "ffffffff81000000 T _text\n"
                             "ffffffff81000000 t startup_64\n"
                             "ffffffff81000010 A a_constant\n"
                             "ffffffff81000040 t probe\t[driver]\n"
                             "ffffffff810000\n"
                             "ffffffff81000080 T _etext\n");
    g_autoptr(FwpProgram) program = load_map("System.map");

    g_assert_cmpstr(name_at(program, 0xffffffff8100003f), ==, "startup_64");
    g_assert_cmpstr(name_at(program, 0xffffffff8100007f), ==, "probe");
    g_assert_null(name_at(program, 0xffffffff81000080));
    g_assert_nonnull(strstr(fwp_program_warnings(program)[0], "line 6"));
}

static void assert_place(const FwpProgram *program, const char *place, guint n_starts)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) starts = fwp_program_find_place(program, place, &error);

    g_assert_no_error(error);
    g_assert_cmpuint(starts->len, ==, n_starts);
    g_assert_cmphex(g_array_index(starts, guint64, 0), ==, 0x8000000);
}

static void test_places(void)
{
    write_file("src/a.c", "static inline __attribute__((always_inline)) void stop(void) {\n"
                          "    __asm__(\"bkpt 1\"); }\n"
                          "\n"
                          "void run(void) {\n"
                          "    stop();\n"
                          "    stop(); }\n");
    g_autoptr(FwpProgram) program = build(GCC AT_FLASH "-g -O2 src/a.c");
    g_autoptr(GError) error = NULL;

    assert_place(program, "run", 1);
    assert_place(program, "0x8000001", 1);
    assert_place(program, "src/a.c:5", 1);
    assert_place(program, "stop", 2);
    g_assert_null(fwp_program_find_place(program, "a.c:3", &error));
    assert_error_says(&error, "the next line with code is 5");
    g_assert_null(fwp_program_find_place(program, "rc/a.c:5", &error));
    assert_error_says(&error, "no code from “rc/a.c”");
    g_assert_null(fwp_program_find_place(program, "walk", &error));
    assert_error_says(&error, "no symbol “walk”");
    assert_place(program, "a.c:2", 2);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/functions/thumb-bit", test_thumb_bit);
    g_test_add_func("/functions/assembly", test_assembly);
    g_test_add_func("/functions/clone-names", test_clone_names);
    g_test_add_func("/functions/real-clones", test_real_clones);
    g_test_add_func("/functions/statics-of-one-name", test_statics_of_one_name);
    g_test_add_func("/functions/cpp-names", test_cpp_names);
    g_test_add_func("/functions/rust-names", test_rust_names);
    g_test_add_func("/functions/code-outside-text", test_code_outside_text);
    g_test_add_func("/functions/several-images", test_several_images);
    g_test_add_func("/functions/maps-agree-with-the-elf", test_maps_agree_with_the_elf);
    g_test_add_func("/functions/system-map", test_system_map);
    g_test_add_func("/functions/places", test_places);
    return g_test_run();
}
