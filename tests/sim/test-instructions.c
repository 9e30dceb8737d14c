/* Random runs of instructions, against Unicorn. The assembler encodes them, so nothing here shares
 * the decoder's idea of the bits. */
#include "board.h"
#include "sim/arm/cores.h"
#include "sim/machine.h"

#include <unicorn/unicorn.h>

#define BASE 0x20000000
#define CASE_SIZE 64
#define N_CASES 20000
#define DATA (BASE + N_CASES * CASE_SIZE)
#define DATA_SIZE 4096
#define RAM_SIZE 0x200000
#define N_REGISTERS 16 /* r0 to lr, and the flags */
#define FLAGS 0xf8000000

/* In these, | separates choices within braces, ? is where a condition goes, L is a low register, R
 * any, <n> a number below n, and K a constant that Thumb-2 can encode. Neither L nor R is r6, a
 * small index, or r7, which points into the data. */
static const char *const baseline[] = {
    "{adds|subs} L, L, {L|#<8>}",
    "{adds|subs|movs|cmp} L, #<256>",
    "{lsls|lsrs|asrs} L, L, #<32>",
    "{lsrs|asrs} L, L, #32",
    "{ands|eors|lsls|lsrs|asrs|adcs|sbcs|rors|tst|negs|cmp|cmn|orrs|muls|bics|mvns|movs} L, L",
    "{add|mov|cmp} R, R",
    "{mov|add} R, {pc|sp}",
    "{sxtb|sxth|uxtb|uxth|rev|rev16|revsh} L, L",
    "add L, {sp|pc}, #4*<256>",
    "{add|sub} sp, #4*<16>",
    "{ldr|str|ldrh|strh|ldrb|strb|ldrsb|ldrsh} L, [r7, r6]",
    "{ldr|str} L, [{r7|sp|sp}, #4*<32>]",
    "ldr L, [pc, #4*<8>]",
    "{ldrh|strh} L, [r7, #2*<32>]",
    "{ldrb|strb} L, [r7, #<32>]",
    "{ldm r7!,|stm r7!,|push|pop} (r0, {r1|r2, r3|r5})",
    "push (L, lr)",
    "mrs R, apsr",
    "msr apsr_nzcvq, R",
};
static const char *const mainline[] = {
    "{add|sub|rsb|adc|sbc|and|orr|orn|eor|bic}{s|}? R, R, {#K|R|R, {lsl|lsr|asr|ror} #<32>|R, rrx}",
    "{add|sub|and|orr|eor|lsl|lsr|asr|ror|mul|adc|sbc|bic}? L, L",
    "{mov|mvn}{s|}? R, {#K|R|R, {lsl|lsr|asr|ror} #<32>|R, {lsr|asr} #32|R, rrx}",
    "{cmp|cmn|tst|teq}? R, {#K|R|R, {lsl|lsr|asr|ror} #<32>}",
    "{lsl|lsr|asr|ror}{s|}? R, R, R",
    "{addw|subw}? R, {R|pc}, #<4096>",
    "{movw|movt}? R, #<65536>",
    "{sxtb|sxth|uxtb|uxth}? R, R, ror #8*<4>",
    "{rev|rev16|revsh|rbit|clz}? R, R",
    "{ubfx|sbfx|bfi}? R, R, #<16>, #1+<17>",
    "bfc? R, #<16>, #1+<17>",
    "{ssat? R, #1+<32>|usat? R, #<32>}, R, {lsl #<32>|asr #1+<31>}",
    "{mul|sdiv|udiv}? R, R, R",
    "{mla|mls}? R, R, R, R",
    "{umull|smull|umlal|smlal}? L, {r8|r9|r12}, R, R",
    "{ldr|str|ldrh|strh|ldrb|strb|ldrsb|ldrsh}? R, [r7, {#<1000>|#-1-<255>|r6, lsl #<4>}]",
    "{ldr|str|ldrh|strh|ldrb|strb|ldrsb|ldrsh}? R, {[r7, #4*<9>-16]!|[r7], #4*<9>-16}",
    "{ldr|ldrb|ldrsh}? R, [pc, #<8>-4]",
    "{ldrt|strt|ldrbt|strht}? R, [r7, #<256>]",
    "{ldrd|strd}? L, {r8|r11|lr}, {[r7, #4*<64>-128]|[r7, #4*<9>-16]!|[r7], #4*<9>-16}",
    "{ldm|stm|ldmdb|stmdb}? r7{!|}, (L, {r8|r9-r12}, lr)",
    "pld? [r7, #<256>]",
};
static const char *const conditions[] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs",
                                         "vc", "hi", "ls", "ge", "lt", "gt", "le"};

static guint below(guint n)
{
    return g_test_rand_int_range(0, (gint32)n);
}

/* The end of the choice that starts at @text. */
static const char *skip_choice(const char *text)
{
    for (int depth = 0; depth > 0 || (*text != '|' && *text != '}'); text++)
        depth += (*text == '{') - (*text == '}');
    return text;
}

static guint32 random_constant(void)
{
    static const guint32 repeats[] = {0x00010001, 0x01000100, 0x01010101};

    return below(256) * (below(3) ? 1U << below(25) : repeats[below(3)]);
}

static void expand(GString *out, const char *text, const char *condition)
{
    static const guint registers[] = {0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 14};

    for (; *text && *text != '|' && *text != '}'; text++) {
        if (*text == '{') {
            const char *chosen = NULL;

            for (guint n = 1; *text != '}' || n == 1; text = skip_choice(text + 1))
                chosen = below(n++) == 0 ? text + 1 : chosen;
            expand(out, chosen, condition);
        } else if (*text == '<') {
            g_string_append_printf(out, "%u", below(strtoul(text + 1, (char **)&text, 10)));
        } else if (*text == 'L' || *text == 'R') {
            g_string_append_printf(out, "r%u", registers[below(*text == 'L' ? 6 : 12)]);
        } else if (*text == 'K') {
            g_string_append_printf(out, "%u", random_constant());
        } else if (*text == '?') {
            g_string_append(out, condition);
        } else {
            g_string_append_c(out, *text == '(' ? '{' : *text == ')' ? '}' : *text);
        }
    }
}

static void add_line(GString *out, const char *text, const char *condition)
{
    expand(out, text, condition);
    g_string_append_c(out, '\n');
}

static void add_instruction(GString *out, gboolean is_mainline)
{
    guint condition = below(G_N_ELEMENTS(conditions));
    guint kind = below(is_mainline ? 10 : 4);

    if (kind == 0)
        add_line(out, is_mainline ? "{b?|b?.w|cbz L,|cbnz L,} 1f" : "b? 1f", conditions[condition]);
    if (kind < 4) {
        add_line(out, baseline[below(G_N_ELEMENTS(baseline))], "");
    } else if (kind < 8) {
        add_line(out, mainline[below(G_N_ELEMENTS(mainline))], "");
    } else {
        add_line(out, kind == 8 ? "ite ?" : "itt ?", conditions[condition]);
        add_line(out, mainline[below(G_N_ELEMENTS(mainline))], conditions[condition]);
        add_line(out, mainline[below(G_N_ELEMENTS(mainline))], conditions[condition ^ (kind == 8)]);
    }
    g_string_append(out, "1:\n");
}

static GBytes *assemble_cases(const char *core, gboolean is_mainline)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GFile) binary = g_file_new_for_path(scratch_path("cases.bin"));

    g_string_printf(text, ".syntax unified\n.thumb\n.cpu %s\n", core);
    for (guint i = 0; i < N_CASES; i++) {
        for (guint n = 1 + below(5); n > 0; n--)
            add_instruction(text, is_mainline);
        g_string_append_printf(text, "bkpt 0xab\n.balign %u\n", CASE_SIZE);
    }
    assert_succeeds(
        run_program("arm-none-eabi-as", "-W", scratch_file("cases.s", text->str, -1), "-o", ELF));
    assert_succeeds(
        run_program("arm-none-eabi-objcopy", "-Obinary", ELF, g_file_peek_path(binary)));
    return g_file_load_bytes(binary, NULL, NULL, NULL);
}

typedef struct {
    guint32 registers[N_REGISTERS];
    guint8 data[DATA_SIZE];
} State;

static guint32 random_value(void)
{
    static const guint32 edges[] = {0, 1, 31, 32, 33, 256, 0x7fffffff, 0x80000000, 0xffffffff};

    return below(3) ? (guint32)g_test_rand_int() >> (below(2) * below(32))
                    : edges[below(G_N_ELEMENTS(edges))];
}

static void randomise(State *state, gboolean is_mainline)
{
    for (guint i = 0; i < N_REGISTERS; i++)
        state->registers[i] = random_value();
    state->registers[6] = 4 * below(16);
    state->registers[7] = DATA + DATA_SIZE / 2;
    state->registers[FWP_ARM_SP] = DATA + DATA_SIZE / 4;
    state->registers[N_REGISTERS - 1] = (g_test_rand_int() & FLAGS << !is_mainline) | 1U << 24;
}

static guint32 stop_ours(gpointer data, guint32 operation, guint32 argument)
{
    fwp_cpu_stop(data, FWP_STOP_EXIT);
    return operation;
}

/* Runs in slices of @slice cycles, and returns how many it took in all. */
static gint64 run_ours(FwpSimMachine *machine, guint32 pc, State *state, gint64 slice)
{
    gint64 start = machine->cpu->time;
    FwpStop stop;

    for (guint i = 0; i < N_REGISTERS; i++)
        fwp_machine_set_register(machine, i < FWP_ARM_PC ? i : FWP_ARM_XPSR, state->registers[i]);
    fwp_machine_set_register(machine, FWP_ARM_PC, pc);
    fwp_machine_write(machine, DATA, state->data, DATA_SIZE);
    do
        stop = fwp_machine_run(machine, slice);
    while (stop == FWP_STOP_TIME);
    g_assert_cmpint(stop, ==, FWP_STOP_EXIT);
    for (guint i = 0; i < N_REGISTERS; i++)
        state->registers[i] = fwp_machine_register(machine, i < FWP_ARM_PC ? i : FWP_ARM_XPSR);
    fwp_machine_read(machine, DATA, state->data, DATA_SIZE);
    return machine->cpu->time - start;
}

static void stop_unicorn(uc_engine *unicorn, guint32 exception, void *data)
{
    const guint32 breakpoint = 7;

    g_assert_cmpuint(exception, ==, breakpoint);
    uc_emu_stop(unicorn);
}

static int unicorn_register(guint index)
{
    static const int last[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_XPSR};

    return index < FWP_ARM_SP ? UC_ARM_REG_R0 + (int)index : last[index - FWP_ARM_SP];
}

static void run_unicorn(uc_engine *unicorn, guint32 pc, State *state)
{
    for (guint i = 0; i < N_REGISTERS; i++)
        uc_reg_write(unicorn, unicorn_register(i), &state->registers[i]);
    uc_mem_write(unicorn, DATA, state->data, DATA_SIZE);
    g_assert_cmpint(uc_emu_start(unicorn, pc | 1, 0, 0, 0), ==, UC_ERR_OK);
    for (guint i = 0; i < N_REGISTERS; i++)
        uc_reg_read(unicorn, unicorn_register(i), &state->registers[i]);
    uc_mem_read(unicorn, DATA, state->data, DATA_SIZE);
}

static void assert_same(const State *ours, const State *expected, guint number)
{
    for (guint i = 0; i < N_REGISTERS; i++)
        if (ours->registers[i] != expected->registers[i])
            g_error("case %u: register %u is %08x, not %08x", number, i, ours->registers[i],
                    expected->registers[i]);
    g_assert_cmpmem(ours->data, DATA_SIZE, expected->data, DATA_SIZE);
}

/* The Cortex-M3 runs both sets; the cores share their decoder. */
static void test_random(gconstpointer is_mainline)
{
    g_autoptr(GBytes) code =
        assemble_cases(is_mainline ? "cortex-m3" : "cortex-m0", is_mainline != NULL);
    g_autoptr(FwpSimMachine) machine =
        fwp_machine_new_bare("cortex-m3", &(FwpBoot){BASE}, RAM_SIZE, NULL);
    uc_engine *unicorn;
    uc_hook hook;
    State start;

    g_assert_cmpuint(g_bytes_get_size(code), ==, N_CASES * CASE_SIZE);
    machine->cpu->host = (FwpHost){stop_ours, NULL, machine->cpu};
    fwp_machine_write(machine, BASE, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
    g_assert_cmpint(uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &unicorn), ==, UC_ERR_OK);
    uc_ctl(unicorn, UC_CTL_WRITE(UC_CTL_CPU_MODEL, 1), UC_CPU_ARM_CORTEX_M3);
    uc_mem_map(unicorn, BASE, RAM_SIZE, UC_PROT_ALL);
    uc_mem_write(unicorn, BASE, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
    uc_hook_add(unicorn, &hook, UC_HOOK_INTR, stop_unicorn, NULL, 1, 0);
    for (guint i = 0; i < DATA_SIZE; i++)
        start.data[i] = below(256);

    for (guint i = 0; i < N_CASES; i++) {
        guint32 pc = BASE + i * CASE_SIZE;

        randomise(&start, is_mainline != NULL);

        State expected = start, whole = start, stepped = start;
        run_unicorn(unicorn, pc, &expected);
        g_assert_cmpint(run_ours(machine, pc, &whole, 1000), ==,
                        run_ours(machine, pc, &stepped, 1 + below(3)));
        assert_same(&whole, &expected, i);
        assert_same(&stepped, &expected, i);
    }
    uc_close(unicorn);
}

/* Whatever the bytes, the core runs on or faults, and the host is safe. */
static void test_noise(gconstpointer core)
{
    guint n_faults = 0;

    for (guint round = 0; round < 500; round++) {
        g_autoptr(FwpSimMachine) machine = fwp_machine_new_bare(
            core, &(FwpBoot){BASE, BASE + DATA_SIZE / 2, BASE}, DATA_SIZE, NULL);
        guint32 words[DATA_SIZE / 4];

        for (guint i = 0; i < G_N_ELEMENTS(words); i++)
            words[i] = i < 16 ? (BASE + below(DATA_SIZE)) | 1 : (guint32)g_test_rand_int();
        fwp_machine_write(machine, BASE, words, sizeof words);
        for (guint i = 0; i < FWP_ARM_SP; i++)
            fwp_machine_set_register(machine, i, below(4) ? BASE + 4 * below(1024) : 0xe000ed00);
        fwp_machine_set_register(machine, FWP_ARM_PC, BASE + below(DATA_SIZE));
        n_faults += fwp_machine_run(machine, 10000) == FWP_STOP_FAULT;
        g_assert_cmpint(machine->cpu->time, <, 10100);
    }
    g_assert_cmpuint(n_faults, >, 250);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/instructions/armv6-m", NULL, test_random);
    g_test_add_data_func("/instructions/armv7-m", "mainline", test_random);
    g_test_add_data_func("/instructions/noise/cortex-m0", "cortex-m0", test_noise);
    g_test_add_data_func("/instructions/noise/cortex-m3", "cortex-m3", test_noise);
    return g_test_run();
}
