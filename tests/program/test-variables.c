/* Each variable is read back from the ELF's own data, and must hold what the source put there. */
#include "firmware.h"
#include "program/types.h"

static guint64 read_bits(const FwpProgram *program, const char *expression, FwpEncoding encoding)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FwpVariable) variable = fwp_program_find_variable(program, expression, &error);
    gsize available;

    g_assert_no_error(error);
    g_assert_cmpint(variable->encoding, ==, encoding);
    return fwp_variable_decode(variable,
                               fwp_program_bytes_at(program, variable->address, &available));
}

#define assert_signed(expression, value)                                                           \
    g_assert_cmpint((gint64)read_bits(program, expression, FWP_ENCODING_SIGNED), ==, value)
#define assert_unsigned(expression, value)                                                         \
    g_assert_cmpuint(read_bits(program, expression, FWP_ENCODING_UNSIGNED), ==, value)

static void assert_float(const FwpProgram *program, const char *expression, double expected)
{
    guint64 bits = read_bits(program, expression, FWP_ENCODING_FLOAT);

    g_assert_cmpmem(&bits, sizeof bits, &expected, sizeof expected);
}

static void assert_refused(const FwpProgram *program, const char *expression, const char *words)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(fwp_program_find_variable(program, expression, &error));
    assert_error_says(&error, words);
}

static void write_motor(void)
{
    write_file(
        "motor.c",
        "typedef enum { REVERSE = -1, STOPPED, FAST = 200 } Mode;\n"
        "typedef volatile short Level;\n"
        "struct Task;\n"
        "typedef struct {\n"
        "    struct { float gain; double sum; } pid;\n"
        "    unsigned ready : 1; int trim : 5; unsigned wide : 20;\n"
        "    union { unsigned char raw; signed char offset; };\n"
        "    Level history[2][3];\n"
        "    Mode mode;\n"
        "    struct Task *owner;\n"
        "} Motor;\n"
        "Motor motor = {{1.5f, -0.25}, 1, -3, 0xabcde, {0xfe}, {{1, 2, 3}, {4, -5, 6}}, REVERSE};\n"
        "struct __attribute__((packed)) { char a : 3; int across : 31; } packed = {1, -77};\n"
        "long long big = -5000000000;\n"
        "static int count = 11;\n"
        "int step(void) { static unsigned calls = 7; return calls++ + count++; }\n");
    write_file("task.c", "struct Task { struct Task *next; char name[12]; } idle = {&idle};\n"
                         "static int count = 22;\n"
                         "int tick(void) { return count++; }\n");
}

static void test_c(void)
{
    static const char *const commands[] = {
        GCC "-gdwarf-2",
        GCC "-gdwarf-4 -fdebug-types-section",
        GCC "-gdwarf-5",
        GCC "-gdwarf-3 -mbig-endian",
        GCC "-gdwarf-5 -mbig-endian",
        GCC "-g -O2 -flto -Wl,-u,motor,-u,packed,-u,big,-u,step,-u,tick",
        CLANG "-gdwarf-5 -O2 --target=thumbv7m-none-eabi",
        CLANG "-g --target=powerpc-linux-gnu",
    };

    write_motor();
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_test_message("%s", commands[i]);
        g_autoptr(FwpProgram) program = build("%s motor.c task.c", commands[i]);
        g_autoptr(FwpVariable) mode = fwp_program_find_variable(program, "motor.mode", NULL);
        g_autofree char *labels = g_variant_print(mode->labels, FALSE);

        assert_float(program, "motor.pid.gain", 1.5);
        assert_float(program, "motor.pid.sum", -0.25);
        assert_unsigned("motor.ready", 1);
        assert_signed("motor.trim", -3);
        assert_unsigned("motor.wide", 0xabcde);
        assert_unsigned("motor.raw", 0xfe);
        assert_signed("motor.offset", -2);
        assert_signed(" motor.history[1][ 0x1 ] ", -5);
        assert_signed("motor.mode", -1);
        g_assert_cmpstr(labels, ==, "{-1: 'REVERSE', 0: 'STOPPED', 200: 'FAST'}");
        assert_signed("packed.across", -77);
        assert_signed("big", -5000000000);
        assert_unsigned("calls", 7);
        assert_unsigned("step::calls", 7);
        assert_signed("motor.c:count", 11);
        assert_signed("task.c:count", 22);
    }
}

static void test_cpp(void)
{
    static const char *const commands[] = {GCC "-gdwarf-4", GCC "-gdwarf-5",
                                           CLANG "-g --target=thumbv7m-none-eabi"};

    write_file("a.cpp",
               "template <class T, int N> struct Queue { static T depth; };\n"
               "template <class T, int N> T Queue<T, N>::depth = N;\n"
               "struct Base { int id = 4; };\n"
               "namespace app { struct Pump : Base { short flow = -9; int run(); } pump; }\n"
               "int app::Pump::run() { static int runs = 6; return runs++; }\n"
               "int use() { return Queue<int, 8>::depth + Queue<unsigned char, 3>::depth; }\n");
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(FwpProgram) program = build("%s -fno-exceptions a.cpp", commands[i]);

        assert_signed("Queue<int,8>::depth", 8);
        assert_unsigned("Queue<unsigned char, 3>::depth", 3);
        assert_signed("app::pump.id", 4);
        assert_signed("pump.flow", -9);
        assert_signed("app::Pump::run::runs", 6);
        assert_refused(program, "depth", "Queue<int, 8>::depth, Queue<unsigned char, 3>::depth");
    }
}

static void test_refusals(void)
{
    write_motor();
    g_autoptr(FwpProgram) program = build(GCC "-g motor.c task.c");

    assert_refused(program, "count", "motor.c:count, task.c:count");
    assert_refused(program, "moter.mode", "did you mean “motor”");
    assert_refused(program, "motor", "like motor.pid");
    assert_refused(program, "motor.history[0]", "like motor.history[0][0]");
    assert_refused(program, "motor.history[2][0]", "from 0 to 1");
    assert_refused(program, "motor.pid.gian", "choose from gain, sum");
    assert_refused(program, "motor.owner->next", "is a pointer");
    assert_refused(program, "motor.history[1", "is not a variable");
    assert_refused(program, "big[0]", "is not an array");
    assert_refused(program, "step", "is a function");
    assert_refused(program, "0x10:u24", "0x20000010:u16");
    assert_refused(program, "", "no variable");
}

static void test_dropped_variable(void)
{
    write_file("a.c", "int unused = 1, kept = 2;\nint get(void) { return kept; }\n");
    g_autoptr(FwpProgram) program =
        build(GCC "-g -fdata-sections -Wl,--gc-sections,-u,get,-Tdata=0 a.c");

    assert_signed("kept", 2);
    assert_refused(program, "unused", "optimised away");
}

static void test_without_dwarf(void)
{
    write_file("a.c", "short level = -2;\nfloat gains[3] = {0.5f, 8};\n");
    g_autoptr(FwpProgram) program = build(GCC "-fno-toplevel-reorder -Wl,-Tdata=0x20000000 a.c");
    guint64 offset;

    assert_unsigned("level", 0xfffe);
    assert_signed("level:i16", -2);
    assert_signed("0x20000000:i8", -2);
    assert_float(program, "0x20000008:f32", 8);
    assert_refused(program, "gains", "gains:u32");
    g_assert_cmpstr(fwp_program_data_symbol_at(program, 0x2000000f, &offset), ==, "gains");
    g_assert_cmpuint(offset, ==, 11);
    g_assert_null(fwp_program_data_symbol_at(program, 0x20000002, &offset));
}

static gpointer find_task(gpointer program)
{
    return (gpointer)fwp_program_find_type(program, "Task");
}

static void test_type_tree(void)
{
    write_motor();
    g_autoptr(FwpProgram) program = build(GCC "-g motor.c task.c");
    GThread *thread = g_thread_new("types", find_task, program);
    const FwpType *task = find_task(program), *motor = fwp_program_find_type(program, "Motor");
    guint n_objects;
    const FwpObject *objects = fwp_program_objects(program, &n_objects);

    g_assert_true(g_thread_join(thread) == task);
    g_assert_cmpuint(task->size, ==, 16);
    g_assert_true(fwp_type_find_member(task, "next")->type->target == task);
    g_assert_cmpuint(fwp_type_find_member(task, "name")->offset, ==, 4);
    g_assert_cmpuint(fwp_type_find_member(task, "name")->type->length, ==, 12);
    /* motor.c only declares the struct. */
    g_assert_true(fwp_type_find_member(motor, "owner")->type->target == task);
    g_assert_cmpuint(n_objects, ==, 7);
    g_assert_cmpstr(objects[6].name, ==, "step::calls");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/variables/c", test_c);
    g_test_add_func("/variables/cpp", test_cpp);
    g_test_add_func("/variables/refusals", test_refusals);
    g_test_add_func("/variables/dropped", test_dropped_variable);
    g_test_add_func("/variables/without-dwarf", test_without_dwarf);
    g_test_add_func("/variables/type-tree", test_type_tree);
    return g_test_run();
}
