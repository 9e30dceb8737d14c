#include "firmware.h"
#include "program/instructions.h"

#define THUMB ".syntax unified\n.thumb\n.text\n"
#define FUNCTION(name) ".global " name "\n.type " name ", %function\n" name ":\n"

/* One word for each instruction: its size, then Branch, Conditional, caLl and Padding. */
static void assert_listing(const FwpProgram *program, const char *expected)
{
    g_autoptr(GString) listing = g_string_new(NULL);
    guint n_instructions;
    const FwpInstruction *instructions = fwp_program_instructions(program, &n_instructions);

    for (guint i = 0; i < n_instructions; i++) {
        g_string_append_printf(listing, i ? " %u" : "%u", instructions[i].size);
        for (guint bit = 0; bit < 4; bit++) {
            if (instructions[i].flags & 1 << bit)
                g_string_append_c(listing, "BCLP"[bit]);
        }
        g_assert_cmpuint(fwp_program_find_instruction(program, instructions[i].address), ==, i);
    }
    g_assert_cmpstr(listing->str, ==, expected);
}

static void assert_text(const FwpProgram *program, guint index, const char *expected)
{
    guint n_instructions;
    guint64 address = fwp_program_instructions(program, &n_instructions)[index].address;
    g_autofree char *text = fwp_program_instruction_text(program, address);

    g_assert_cmpstr(text, ==, expected);
}

static void test_thumb_flags(void)
{
    static const char *const orders[] = {"", "-mbig-endian"};

    write_file("a.s",
               THUMB FUNCTION("f") "push {r4, lr}\n cbz r0, 1f\n beq 1f\n bne.w 1f\n"
                                   "itet gt\n addgt r0, r1\n movle.w r0, #256\n popgt {r4, pc}\n"
                                   "adds r0, #1\n bl f\n blx r3\n svc 0\n mrs r0, psp\n"
                                   "1: pop {r4, pc}\n pop.w {r8, pc}\n ldr pc, [sp], #4\n"
                                   "mov pc, r1\n b.w f\n");
    for (guint i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_autoptr(FwpProgram) program = build(GCC AT_FLASH "%s a.s", orders[i]);

        assert_listing(program, "2 2BC 2BC 4BC 2 2C 4C 2BC 2 4BL 2BL 2 4 2B 4B 4B 2B 4B");
        assert_text(program, 1, "cbz r0, 0x8000022 <f+0x22>");
        assert_text(program, 4, "itet gt");
        assert_text(program, 8, "adds r0, #1");
        assert_text(program, 6, "movle.w r0, #0x100");
        assert_text(program, 7, "popgt {r4, pc}");
        assert_text(program, 9, "bl 0x8000000 <f>");
        assert_text(program, 12, "mrs r0, psp");
    }
}

static void test_data_in_code(void)
{
    static const char *const listing = "2 4B 2 2B 4B 2 2B 4B 2P 2 2B 2P 2P";

    write_file("a.s",
               THUMB FUNCTION("f") "ldr r0, =0x47704770\n"
                                   "tbb [pc, r0]\n0: .byte (1f-0b)/2, (2f-0b)/2, (1f-0b)/2, 0\n"
                                   "1: nop\n bx lr\n"
                                   "2: tbh [pc, r0, lsl #1]\n0: .short (1f-0b)/2, (2f-0b)/2\n"
                                   "1: movs r0, #1\n bx lr\n"
                                   "2: ldr pc, [r2, r0, lsl #2]\n.p2align 2\n.word 1f+1, 1f+1\n"
                                   "1: nop\n bx lr\n nop\n nop\n.ltorg\n.size f, .-f\n");
    g_autoptr(FwpProgram) marked = build(GCC AT_FLASH "a.s");
    run_shell("arm-none-eabi-strip firmware.elf -o stripped.elf");
    g_autoptr(FwpProgram) stripped = load_elf("stripped.elf");

    assert_listing(marked, listing);
    assert_listing(stripped, listing);
    g_assert_null(fwp_program_instruction_text(marked, 0x8000006));
    g_assert_null(name_at(stripped, 0x8000000));
}

static void test_padding(void)
{
    write_file("a.s", THUMB FUNCTION("f") "beq 1f\n b 2f\n"
                                          "1: nop\n" /* reached, as at -O0 */
                                          "nop\n b 2f\n"
                                          "nop\n nop.w\n"
                                          "2: bl f\n nop\n"
                                          "bl f\n nop\n" FUNCTION("g") "nop\n bx lr\n");
    g_autoptr(FwpProgram) program = build(GCC AT_FLASH "a.s");

    assert_listing(program, "2BC 2B 2 2 2B 2P 4P 4BL 2 4BL 2P 2 2B");
}

static void test_arm_beside_thumb(void)
{
    write_file("a.s", ".syntax unified\n.arm\n" FUNCTION(
                          "f") "addeq r0, #1\n blx g\n bxne lr\n"
                               "ldr r0, =0x12345678\n pop {r4, pc}\n.ltorg\n.thumb\n" FUNCTION(
                                   "g") "bx lr\n");
    g_autoptr(FwpProgram) program = build(GCC AT_FLASH "-mcpu=cortex-r4 a.s");

    assert_listing(program, "4C 4BL 4BC 4 4B 2B 2P");
    assert_text(program, 1, "blx 0x8000018 <g>");
}

static void test_other_machines(void)
{
    static const struct {
        const char *target, *code, *listing, *first;
    } machines[] = {
        {"riscv32-none-elf -march=rv32imc -mno-relax",
         "jal f\n beqz a0, f\n blt a0, a1, f\n lui a0, 0x12345\n jalr a5\n j f\n mret\n ret\n",
         "2BL 2BC 4BC 4 2BL 2B 4B 2B", NULL},
        {"aarch64-linux-gnu", "bl f\n cbz x0, f\n b.ne f\n b f\n blr x1\n add x0, x0, 1\n ret\n",
         "4BL 4BC 4BC 4B 4BL 4 4B", "bl 0x8000000 <f>"},
        {"x86_64-linux-gnu", "call f\n jg f\n jmp f\n incl %eax\n ret\n", "5BL 2BC 2B 2 1B",
         "call 0x8000000 <f>"},
        {"powerpc-linux-gnu", "bl f\n beq f\n b f\n addi 3, 3, 1\n blr\n", "4BL 4BC 4B 4 4B",
         "bl 0x8000000 <f>"},
        {"hexagon-unknown-elf", ".byte 1, 2, 3, 4\n", "2 2", "01 02"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(machines); i++) {
        g_autofree char *text = g_strconcat(".type f, @function\nf:\n", machines[i].code, NULL);

        write_file("a.s", text);
        g_autoptr(FwpProgram) program =
            build("clang --target=%s -c a.s; ld.lld -e 0 -Ttext=0x8000000 a.o", machines[i].target);
        assert_listing(program, machines[i].listing);
        if (machines[i].first)
            assert_text(program, 0, machines[i].first);
    }
}

static gboolean looks_like_branch(const char *text)
{
    static GRegex *branch;

    if (!branch)
        branch = g_regex_new("^(bl?x?(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(\\.[nw])?\t|"
                             "cbn?z|tb[bh]|.*pc}|(ldr|mov|add)\\S*\tpc)",
                             0, 0, NULL);
    return g_regex_match(branch, text, 0, NULL);
}

static void test_newlib_against_objdump(void)
{
    static const char *const processors[] = {"cortex-m0", "cortex-m4 -mfloat-abi=hard"};

    write_file("a.c", "#include <math.h>\n#include <stdio.h>\n"
                      "int main(int n) { return printf(\"%f\", pow(n, n)); }\n");
    for (guint i = 0; i < G_N_ELEMENTS(processors); i++) {
        g_autoptr(FwpProgram) program =
            build("arm-none-eabi-gcc -mthumb -mcpu=%s --specs=nosys.specs a.c -lm", processors[i]);
        g_autofree char *dump =
            shell("arm-none-eabi-objdump -d --no-show-raw-insn firmware.elf | grep -P ':\\t[a-z]' |"
                  "grep -vP '\\t(nop|movs\\tr0, r0)'");
        guint n_instructions, n_theirs = 0, n_ours = 0;
        const FwpInstruction *all = fwp_program_instructions(program, &n_instructions);
        char *rest = NULL;

        for (char *line = strtok_r(dump, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            guint64 address = g_ascii_strtoull(line, &line, 16);
            const FwpInstruction *ours = &all[fwp_program_find_instruction(program, address)];

            g_assert_cmphex(ours->address, ==, address);
            g_assert_cmpint(ours->flags & (FWP_INSTRUCTION_BRANCH | FWP_INSTRUCTION_PADDING), ==,
                            looks_like_branch(line + 2));
            n_theirs++;
        }
        for (guint j = 0; j < n_instructions; j++) {
            g_autofree char *text = fwp_program_instruction_text(program, all[j].address);

            n_ours += !g_str_has_prefix(text, "nop") && !g_str_equal(text, "mov r8, r8") &&
                      !g_str_equal(text, "movs r0, r0");
        }
        g_assert_cmpuint(n_theirs, >, 10000);
        g_assert_cmpuint(n_ours, ==, n_theirs);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/instructions/thumb-flags", test_thumb_flags);
    g_test_add_func("/instructions/data-in-code", test_data_in_code);
    g_test_add_func("/instructions/padding", test_padding);
    g_test_add_func("/instructions/arm-beside-thumb", test_arm_beside_thumb);
    g_test_add_func("/instructions/other-machines", test_other_machines);
    g_test_add_func("/instructions/newlib-against-objdump", test_newlib_against_objdump);
    return g_test_run();
}
