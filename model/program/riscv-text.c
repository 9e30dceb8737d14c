/* A syntax is a mnemonic, in which P is the precision and O the ordering, and then operands:
 *   d s t, D S T R  integer and floating-point registers
 *   i x U a         the immediate in decimal, in hexadecimal, as an upper part and as an address
 *   c m f           a CSR, any rounding mode, and a fence's sets */
#include "program/riscv-opcodes.h"

#define ANY G_MININT
#define SAME (-1) /* as rs1 */

/* The usual short forms. The first that fits wins. */
static const struct {
    const char *plain; /* how its syntax starts */
    int rd, rs1, rs2, immediate;
    const char *syntax;
} aliases[] = {
    {"addi ", 0, 0, ANY, 0, "nop"},
    {"addi ", ANY, 0, ANY, ANY, "li d,i"},
    {"addi ", ANY, ANY, ANY, 0, "mv d,s"},
    {"xori ", ANY, ANY, ANY, -1, "not d,s"},
    {"andi ", ANY, ANY, ANY, 255, "zext.b d,s"},
    {"sub ", ANY, 0, ANY, ANY, "neg d,t"},
    {"sltiu ", ANY, ANY, ANY, 1, "seqz d,s"},
    {"sltu ", ANY, 0, ANY, ANY, "snez d,t"},
    {"slt ", ANY, ANY, 0, ANY, "sltz d,s"},
    {"slt ", ANY, 0, ANY, ANY, "sgtz d,t"},
    {"beq ", ANY, ANY, 0, ANY, "beqz s,a"},
    {"bne ", ANY, ANY, 0, ANY, "bnez s,a"},
    {"bge ", ANY, 0, ANY, ANY, "blez t,a"},
    {"bge ", ANY, ANY, 0, ANY, "bgez s,a"},
    {"blt ", ANY, ANY, 0, ANY, "bltz s,a"},
    {"blt ", ANY, 0, ANY, ANY, "bgtz t,a"},
    {"jal ", 0, ANY, ANY, ANY, "j a"},
    {"jal ", FWP_RISCV_RA, ANY, ANY, ANY, "jal a"},
    {"jalr ", 0, FWP_RISCV_RA, ANY, 0, "ret"},
    {"jalr ", 0, ANY, ANY, 0, "jr s"},
    {"jalr ", 0, ANY, ANY, ANY, "jr i(s)"},
    {"jalr ", FWP_RISCV_RA, ANY, ANY, 0, "jalr s"},
    {"jalr ", FWP_RISCV_RA, ANY, ANY, ANY, "jalr i(s)"},
    {"jalr ", ANY, ANY, ANY, 0, "jalr d,s"},
    {"csrrs ", ANY, 0, ANY, ANY, "csrr d,c"},
    {"csrrw ", 0, ANY, ANY, ANY, "csrw c,s"},
    {"csrrs ", 0, ANY, ANY, ANY, "csrs c,s"},
    {"csrrc ", 0, ANY, ANY, ANY, "csrc c,s"},
    {"csrrwi ", 0, ANY, ANY, ANY, "csrwi c,i"},
    {"csrrsi ", 0, ANY, ANY, ANY, "csrsi c,i"},
    {"csrrci ", 0, ANY, ANY, ANY, "csrci c,i"},
    {"fsgnj.", ANY, ANY, SAME, ANY, "fmv.P D,S"},
    {"fsgnjn.", ANY, ANY, SAME, ANY, "fneg.P D,S"},
    {"fsgnjx.", ANY, ANY, SAME, ANY, "fabs.P D,S"},
};

static gboolean fits(int wanted, guint32 value)
{
    return wanted == ANY || (guint32)wanted == value;
}

static const char *choose_syntax(const FwpRiscvInstruction *instruction)
{
    for (guint i = 0; i < G_N_ELEMENTS(aliases); i++) {
        int rs2 = aliases[i].rs2 == SAME ? (int)instruction->rs1 : aliases[i].rs2;

        if (fits(aliases[i].rd, instruction->rd) && fits(aliases[i].rs1, instruction->rs1) &&
            fits(rs2, instruction->rs2) && fits(aliases[i].immediate, instruction->immediate) &&
            g_str_has_prefix(instruction->syntax, aliases[i].plain))
            return aliases[i].syntax;
    }
    return instruction->syntax;
}

static void add_register(GString *text, guint number)
{
    static const char *const names[] = {
        "zero", "ra",  "sp",  "gp",   "tp",   "t0",  "t1",  "t2",   "s0",   "s1",  "a0",
        "a1",   "a2",  "a3",  "a4",   "a5",   "a6",  "a7",  "s2",   "s3",   "s4",  "s5",
        "s6",   "s7",  "s8",  "s9",   "s10",  "s11", "t3",  "t4",   "t5",   "t6",  "ft0",
        "ft1",  "ft2", "ft3", "ft4",  "ft5",  "ft6", "ft7", "fs0",  "fs1",  "fa0", "fa1",
        "fa2",  "fa3", "fa4", "fa5",  "fa6",  "fa7", "fs2", "fs3",  "fs4",  "fs5", "fs6",
        "fs7",  "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
    };

    g_string_append(text, names[number]);
}

static void add_csr(GString *text, guint number)
{
#define NAME(constant, name, number) {number, name},
    static const struct {
        guint number;
        const char *name;
    } names[] = {FWP_RISCV_CSRS(NAME)};

    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i].number == number) {
            g_string_append(text, names[i].name);
            return;
        }
    }
    g_string_append_printf(text, "0x%x", number);
}

static void add_fence_set(GString *text, guint set)
{
    for (guint i = 0; i < 4; i++)
        if (set & 8 >> i)
            g_string_append_c(text, "iorw"[i]);
    if (set == 0)
        g_string_append_c(text, '0');
}

static void add_operand(GString *text, char letter, const FwpRiscvInstruction *instruction,
                        guint32 address)
{
    static const char *const roundings[] = {", rne", ", rtz", ", rdn", ", rup",
                                            ", rmm", ", 5",   ", 6",   ""};
    static const char register_letters[] = "dstrDSTR";
    const guint registers[] = {instruction->rd, instruction->rs1, instruction->rs2,
                               instruction->rs3};
    const char *which = strchr(register_letters, letter);
    guint32 immediate = instruction->immediate;

    if (which) {
        add_register(text, registers[(which - register_letters) % 4]);
    } else if (letter == 'i') {
        g_string_append_printf(text, "%d", (gint32)immediate);
    } else if (letter == 'x' || letter == 'U') {
        g_string_append_printf(text, "0x%x", letter == 'U' ? immediate >> 12 : immediate);
    } else if (letter == 'a') {
        g_string_append_printf(text, "0x%x", address + immediate);
    } else if (letter == 'c') {
        add_csr(text, instruction->csr);
    } else if (letter == 'm') {
        g_string_append(text, roundings[instruction->rounding]);
    } else if (letter == 'f') {
        add_fence_set(text, immediate >> 4);
        add_fence_set(g_string_append(text, ", "), immediate & 15);
    } else {
        g_string_append_printf(text, letter == ',' ? "%c " : "%c", letter);
    }
}

char *fwp_riscv_text(const FwpRiscvInstruction *instruction, guint32 address)
{
    static const char *const orderings[] = {"", ".rl", ".aq", ".aqrl"};

    if (!instruction->syntax)
        return g_strdup_printf(".insn 0x%0*x", 2 * (int)instruction->size, instruction->bits);

    GString *text = g_string_new(NULL);
    const char *c = choose_syntax(instruction);

    for (; *c && *c != ' '; c++) {
        if (*c == 'O')
            g_string_append(text, orderings[instruction->ordering]);
        else if (*c == 'P')
            g_string_append(text, instruction->is_double ? "d" : "s");
        else
            g_string_append_c(text, *c);
    }
    for (; *c; c++)
        add_operand(text, *c, instruction, address);
    return g_string_free(text, FALSE);
}
