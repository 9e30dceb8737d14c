/* Scripted calls, switches and interrupts, against times worked out by hand. */
#include "fixture.h"

enum {
    MAIN = 0x100,
    A = 0x200,
    B = 0x300,
    C = 0x400,
    A_PART = 0x500
};
#define TOP 0x1000

typedef struct {
    Fixture *fixture;
    FwpTracker *tracker;
    FwpCore *core;
    FwpSinkTrack *execution;
    gint64 now;
    FwpSnapshot *snapshot;
} Script;

static void script_init(Script *script, gconstpointer budget)
{
    script->fixture = fixture_new("00000100 00000100 T main\n00000200 00000100 T a\n"
                                  "00000300 00000100 T b\n00000400 00000100 T c\n"
                                  "00000500 00000100 t a.part.0\n");
    script->tracker = fwp_tracker_new(
        script->fixture->sink,
        &(FwpTrackerConfig){script->fixture->program, FWP_UNIT_CYCLES, GPOINTER_TO_UINT(budget)});
    script->core = fwp_tracker_core(script->tracker, 0);
    script->execution = fwp_sink_add_track(
        script->fixture->sink, &(FwpTrackInfo){FWP_TRACK_EXECUTION, .unit = FWP_UNIT_CYCLES});
    fwp_core_switch_task(
        script->core, 0,
        fwp_sink_add_thread(script->fixture->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, "first"), FALSE);
    fwp_core_call(script->core, 0, MAIN, 0, TOP);
}

static void script_clear(Script *script, gconstpointer data)
{
    fwp_snapshot_unref(script->snapshot);
    fixture_free(script->fixture);
}

static void spend(Script *script, guint64 address, gint64 cycles)
{
    FwpSite site = {FWP_SITE_CODE, fwp_core_frame(script->core), .size = 2, .address = address};

    fwp_sink_append(
        script->execution,
        (FwpRow){script->now, cycles, fwp_sink_site(script->fixture->sink, &site), 1, cycles});
    script->now += cycles;
}

static void call(Script *script, guint64 target, guint64 back, guint64 stack, gint64 cycles)
{
    fwp_core_call(script->core, script->now, target, back, stack);
    spend(script, target, cycles);
}

static void jump(Script *script, guint64 from, guint64 target, guint64 stack, gint64 cycles)
{
    fwp_core_jump(script->core, script->now, from, target, stack);
    spend(script, target, cycles);
}

static Csv *table(Script *script, const char *id)
{
    if (!script->snapshot)
        script->snapshot = fixture_finish(script->fixture);
    return table_csv(script->snapshot, id, NULL);
}

static FwpKey add_interrupt(Script *script, int number, const char *name)
{
    return fwp_sink_add_thread(script->fixture->sink, FWP_THREAD_INTERRUPT, number, name);
}

static void test_calls(Script *script, gconstpointer data)
{
    call(script, A, MAIN + 4, TOP - 8, 10);
    call(script, B, A + 4, TOP - 16, 20);
    jump(script, B, A + 4, TOP - 16, 5);
    jump(script, A, MAIN + 4, TOP - 8, 1);
    call(script, B, MAIN + 8, TOP - 8, 40);
    jump(script, B, MAIN + 8, TOP - 8, 2);
    assert_columns(table(script, "functions"), "function,self,total,calls,min,mean,max",
                   "b,60,60,2,20,30,40\na,15,35,1,35,35,35\nmain,3,78,1,,,\n");
    assert_columns(table(script, "calltree"), "thread,path,self,total,calls",
                   "first,main,3,78,1\nfirst,main;b,40,40,1\nfirst,main;a,15,35,1\n"
                   "first,main;a;b,20,20,1\n");
}

static void test_recursion(Script *script, gconstpointer data)
{
    call(script, A, MAIN + 4, TOP - 8, 1);
    call(script, B, A + 4, TOP - 16, 2);
    call(script, A, B + 4, TOP - 24, 4);
    jump(script, A, B + 4, TOP - 24, 8);
    jump(script, B, A + 4, TOP - 16, 16);
    jump(script, A, MAIN + 4, TOP - 8, 0);
    assert_columns(table(script, "functions"), "function,self,total,calls",
                   "a,21,31,2\nb,10,14,1\nmain,0,31,1\n");
}

static void test_deep_recursion(Script *script, gconstpointer data)
{
    const guint depth = 1000;

    for (guint i = 0; i < depth; i++)
        call(script, A, i ? A + 4 : MAIN + 4, 0x100000 - 8 * i, 1);
    for (guint i = depth; i-- > 400;)
        jump(script, A, A + 4, 0x100000 - 8 * i, 0);
    assert_columns(table(script, "functions"), "function,self,total,calls,min,max",
                   "a,1000,1000,1000,1,600\nmain,0,1000,1,,\n");

    g_autoptr(Csv) paths = table(script, "calltree");

    g_assert_cmpuint(paths->rows->len, ==, FWP_TRACKER_MAX_DEPTH);
}

static void test_tail_calls(Script *script, gconstpointer data)
{
    call(script, A, MAIN + 4, TOP - 8, 1);
    for (guint i = 0; i < 100; i++) {
        jump(script, i ? C : A, B, TOP - 8, 2);
        jump(script, B, C, TOP - 8, 3);
    }
    jump(script, C, MAIN + 4, TOP - 8, 7);
    assert_columns(table(script, "calltree"), "path,self,total,calls",
                   "main,7,508,1\nmain;a,1,501,1\nmain;a;b,200,500,100\nmain;a;b;c,300,300,100\n");
}

static void test_longjmp(Script *script, gconstpointer data)
{
    call(script, A, MAIN + 4, TOP - 8, 1);
    call(script, A, A + 8, TOP - 24, 2);
    call(script, B, A + 12, TOP - 40, 4);
    /* Back into the outer a, whose stack pointer is the one that it called the inner with. */
    jump(script, B, A + 2, TOP - 24, 8);
    jump(script, A, MAIN + 4, TOP - 8, 16);
    assert_columns(table(script, "calltree"), "path,self,total",
                   "main,16,31\nmain;a,9,15\nmain;a;a,2,6\nmain;a;a;b,4,4\n");
}

static void test_split_functions_and_far_jumps(Script *script, gconstpointer data)
{
    call(script, A, MAIN + 4, TOP - 8, 1);
    call(script, A + 0x80, A + 4, TOP - 16, 2);
    call(script, A_PART, A + 0x84, TOP - 16, 4);
    jump(script, A_PART, A + 0x84, TOP - 16, 8);
    jump(script, A, MAIN + 4, TOP - 8, 0);
    call(script, A_PART, MAIN + 8, TOP - 8, 16);
    jump(script, A_PART, MAIN + 8, TOP - 8, 0);
    assert_columns(table(script, "functions"), "function,self,calls,min,max",
                   "a,31,2,15,16\nmain,0,1,,\n");
}

static void test_nested_interrupts(Script *script, gconstpointer data)
{
    FwpKey low = add_interrupt(script, 28, "low"), high = add_interrupt(script, 57, "high");

    call(script, A, MAIN + 4, TOP - 8, 10);
    fwp_core_enter_interrupt(script->core, script->now, low);
    call(script, B, 0, TOP - 40, 20);
    fwp_core_enter_interrupt(script->core, script->now, high);
    call(script, C, 0, TOP - 72, 40);
    fwp_core_exit_interrupt(script->core, script->now, high);
    spend(script, B, 5);
    fwp_core_exit_interrupt(script->core, script->now, low);
    fwp_core_exit_interrupt(script->core, script->now, high);
    spend(script, A, 1);
    jump(script, A, MAIN + 4, TOP - 8, 0);
    assert_columns(table(script, "threads"), "thread,kind,number,self,count,min,max,gross_max",
                   "high,interrupt,57,40,1,40,40,40\nlow,interrupt,28,25,1,25,25,65\n"
                   "first,task,,11,1,,,\n");
    assert_columns(table(script, "functions"), "function,total,max",
                   "c,40,40\nb,25,25\na,11,11\nmain,11,\n");
}

static void test_lost_exits(Script *script, gconstpointer data)
{
    FwpKey timer = add_interrupt(script, 44, "timer");

    fwp_core_enter_interrupt(script->core, 10, timer);
    fwp_core_exit_interrupt(script->core, 15, timer);
    fwp_core_enter_interrupt(script->core, 20, timer);
    fwp_core_resume(script->core, 50, 0);
    fwp_core_enter_interrupt(script->core, 60, timer);
    fwp_core_lose(script->core, 61);
    fwp_core_exit_interrupt(script->core, 100, timer);
    assert_columns(table(script, "threads"), "thread,count,min,mean,max",
                   "timer,3,5,5,5\nfirst,1,,,\n");
}

static void test_tasks_and_sleep(Script *script, gconstpointer data)
{
    FwpKey first = fwp_core_thread(script->core), tick = add_interrupt(script, 15, "tick");
    FwpKey second =
        fwp_sink_add_thread(script->fixture->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, "second");

    fwp_core_enter_interrupt(script->core, 100, tick);
    fwp_core_switch_task(script->core, 103, second, TRUE);
    fwp_core_exit_interrupt(script->core, 105, tick);
    fwp_core_switch_task(script->core, 135, first, FALSE);
    fwp_core_sleep(script->core, 145);
    fwp_core_enter_interrupt(script->core, 345, tick);
    fwp_core_switch_task(script->core, 346, second, FALSE);
    fwp_core_exit_interrupt(script->core, 352, tick);
    fwp_sink_advance(script->fixture->sink, 400);
    assert_columns(table(script, "threads"),
                   "thread,kind,self,self_percent,count,min,max,gross_max",
                   "[asleep],idle,200,50,1,200,200,200\nfirst,task,110,27.5,1,110,110,145\n"
                   "second,task,78,19.5,2,30,30,30\ntick,interrupt,12,3,2,5,7,7\n");
}

static void make_random_calls(Script *script, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    guint64 stack[6] = {MAIN};
    guint depth = 0;

    for (guint i = 0; i < 20000; i++) {
        gint64 cycles = g_rand_int_range(random, 1, 100);

        if (depth == 0 || (depth + 1 < G_N_ELEMENTS(stack) && g_rand_boolean(random))) {
            stack[++depth] = A + 0x100 * g_rand_int_range(random, 0, 3);
            call(script, stack[depth], stack[depth - 1] + 4, TOP - 8 * depth, cycles);
        } else {
            jump(script, stack[depth], stack[depth - 1] + 4, TOP - 8 * depth, cycles);
            depth--;
        }
        if (g_rand_int_range(random, 0, 300) == 0)
            fwp_tracker_flush(script->tracker);
    }
}

static void test_gathered_equals_detailed(Script *detailed, gconstpointer data)
{
    Script gathered = {0};
    guint32 seed = g_test_rand_int();

    script_init(&gathered, GUINT_TO_POINTER(100));
    make_random_calls(detailed, seed);
    make_random_calls(&gathered, seed);

    g_autoptr(Csv) expected = table(detailed, "functions");
    g_autoptr(Csv) actual = table(&gathered, "functions");
    g_autoptr(Csv) all_calls = table(detailed, "trace");
    g_autoptr(Csv) kept_calls = table(&gathered, "trace");

    g_assert_cmpuint(actual->rows->len, ==, 4);
    for (guint row = 0; row < 4; row++)
        g_assert_cmpstrv(actual->rows->pdata[row], expected->rows->pdata[row]);
    g_assert_cmpuint(kept_calls->rows->len, <, all_calls->rows->len);
    script_clear(&gathered, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(Script *, gconstpointer);
    } tests[] = {
        {"/tracker/calls", test_calls},
        {"/tracker/recursion", test_recursion},
        {"/tracker/deep-recursion", test_deep_recursion},
        {"/tracker/tail-calls", test_tail_calls},
        {"/tracker/longjmp", test_longjmp},
        {"/tracker/split-functions", test_split_functions_and_far_jumps},
        {"/tracker/nested-interrupts", test_nested_interrupts},
        {"/tracker/lost-exits", test_lost_exits},
        {"/tracker/tasks-and-sleep", test_tasks_and_sleep},
        {"/tracker/gathered", test_gathered_equals_detailed},
    };

    test_init(&argc, &argv);
    for (guint i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add(tests[i].name, Script, NULL, script_init, tests[i].run, script_clear);
    return g_test_run();
}
