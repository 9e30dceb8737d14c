/* An instruction is a word if its two lowest bits are set, and otherwise a compressed halfword.
 *
 * A pattern gives the bits from the highest down. Beside 0 and 1 there are:
 *   d s t r  the registers rd, rs1, rs2 and rs3; e is both rd and rs1. Three bits count from x8.
 *   i u      a signed or an unsigned immediate, whose bits may be in an order of their own
 *   c m o p  a CSR, a rounding mode, an atomic's ordering, and double precision
 *   x        anything
 * The first pattern that matches wins. A syntax uses the same letters; see riscv-text.c. */
#include "program/riscv-opcodes.h"

typedef struct {
    FwpRiscvOperation operation;
    const char *syntax, *pattern;
    const char *order; /* of the immediate's bits, as the specification writes it */
    guint rd, rs1;     /* where they are implied */
} Encoding;

#define OP(name) FWP_RISCV_##name
#define BRANCH_ORDER "12|10:5|4:1|11"
#define SHORT_BRANCH_ORDER "8|4:3|7:6|2:1|5"
#define SHORT_JUMP_ORDER "11|4|9:8|10|6|7|3:1|5"

/* clang-format off */
static const Encoding encodings[] = {
    /* C. Those with no syntax are reserved. */
    {OP(UNIMP),  "unimp",      "000 00000000 000 00"},
    {OP(OTHER),  NULL,         "000 00000000 xxx 00"},
    {OP(ADDI),   "addi d,s,i", "000 uuuuuuuu ddd 00", "5:4|9:6|2|3", .rs1 = FWP_RISCV_SP},
    {OP(OTHER),  "fld D,i(s)", "001 uuu sss uu ddd 00", "5:3|7:6"},
    {OP(LW),     "lw d,i(s)",  "010 uuu sss uu ddd 00", "5:3|2|6"},
    {OP(FLW),    "flw D,i(s)", "011 uuu sss uu ddd 00", "5:3|2|6"},
    {OP(OTHER),  "fsd T,i(s)", "101 uuu sss uu ttt 00", "5:3|7:6"},
    {OP(SW),     "sw t,i(s)",  "110 uuu sss uu ttt 00", "5:3|2|6"},
    {OP(FSW),    "fsw T,i(s)", "111 uuu sss uu ttt 00", "5:3|2|6"},
    {OP(ADDI),   "addi d,s,i", "000 i eeeee iiiii 01"},
    {OP(JAL),    "jal d,a",    "001 iiiiiiiiiii 01", SHORT_JUMP_ORDER, .rd = FWP_RISCV_RA},
    {OP(ADDI),   "addi d,s,i", "010 i ddddd iiiii 01"},
    {OP(OTHER),  NULL,         "011 0 xxxxx 00000 01"},
    {OP(ADDI),   "addi d,s,i", "011 i 00010 iiiii 01", "9|4|6|8:7|5", FWP_RISCV_SP, FWP_RISCV_SP},
    {OP(LUI),    "lui d,U",    "011 i ddddd iiiii 01", "17:12"},
    {OP(SRLI),   "srli d,s,x", "100 0 00 eee uuuuu 01"},
    {OP(SRAI),   "srai d,s,x", "100 0 01 eee uuuuu 01"},
    {OP(ANDI),   "andi d,s,i", "100 i 10 eee iiiii 01"},
    {OP(SUB),    "sub d,s,t",  "100 0 11 eee 00 ttt 01"},
    {OP(XOR),    "xor d,s,t",  "100 0 11 eee 01 ttt 01"},
    {OP(OR),     "or d,s,t",   "100 0 11 eee 10 ttt 01"},
    {OP(AND),    "and d,s,t",  "100 0 11 eee 11 ttt 01"},
    {OP(JAL),    "jal d,a",    "101 iiiiiiiiiii 01", SHORT_JUMP_ORDER},
    {OP(BEQ),    "beq s,t,a",  "110 iii sss iiiii 01", SHORT_BRANCH_ORDER},
    {OP(BNE),    "bne s,t,a",  "111 iii sss iiiii 01", SHORT_BRANCH_ORDER},
    {OP(SLLI),   "slli d,s,x", "000 0 eeeee uuuuu 10"},
    {OP(OTHER),  "fld D,i(s)", "001 u ddddd uuuuu 10", "5|4:3|8:6", .rs1 = FWP_RISCV_SP},
    {OP(OTHER),  NULL,         "010 x 00000 xxxxx 10"},
    {OP(LW),     "lw d,i(s)",  "010 u ddddd uuuuu 10", "5|4:2|7:6", .rs1 = FWP_RISCV_SP},
    {OP(FLW),    "flw D,i(s)", "011 u ddddd uuuuu 10", "5|4:2|7:6", .rs1 = FWP_RISCV_SP},
    {OP(OTHER),  NULL,         "100 0 00000 00000 10"},
    {OP(JALR),   "jalr d,i(s)", "100 0 sssss 00000 10"},
    {OP(ADDI),   "addi d,s,i", "100 0 ddddd sssss 10"},
    {OP(EBREAK), "ebreak",     "100 1 00000 00000 10"},
    {OP(JALR),   "jalr d,i(s)", "100 1 sssss 00000 10", .rd = FWP_RISCV_RA},
    {OP(ADD),    "add d,s,t",  "100 1 eeeee ttttt 10"},
    {OP(OTHER),  "fsd T,i(s)", "101 uuuuuu ttttt 10", "5:3|8:6", .rs1 = FWP_RISCV_SP},
    {OP(SW),     "sw t,i(s)",  "110 uuuuuu ttttt 10", "5:2|7:6", .rs1 = FWP_RISCV_SP},
    {OP(FSW),    "fsw T,i(s)", "111 uuuuuu ttttt 10", "5:2|7:6", .rs1 = FWP_RISCV_SP},

    /* I */
    {OP(LUI),    "lui d,U",     "iiiiiiiiiiiiiiiiiiii ddddd 0110111", "31:12"},
    {OP(AUIPC),  "auipc d,U",   "iiiiiiiiiiiiiiiiiiii ddddd 0010111", "31:12"},
    {OP(JAL),    "jal d,a",     "iiiiiiiiiiiiiiiiiiii ddddd 1101111", "20|10:1|11|19:12"},
    {OP(JALR),   "jalr d,i(s)", "iiiiiiiiiiii sssss 000 ddddd 1100111"},
    {OP(BEQ),    "beq s,t,a",   "iiiiiii ttttt sssss 000 iiiii 1100011", BRANCH_ORDER},
    {OP(BNE),    "bne s,t,a",   "iiiiiii ttttt sssss 001 iiiii 1100011", BRANCH_ORDER},
    {OP(BLT),    "blt s,t,a",   "iiiiiii ttttt sssss 100 iiiii 1100011", BRANCH_ORDER},
    {OP(BGE),    "bge s,t,a",   "iiiiiii ttttt sssss 101 iiiii 1100011", BRANCH_ORDER},
    {OP(BLTU),   "bltu s,t,a",  "iiiiiii ttttt sssss 110 iiiii 1100011", BRANCH_ORDER},
    {OP(BGEU),   "bgeu s,t,a",  "iiiiiii ttttt sssss 111 iiiii 1100011", BRANCH_ORDER},
    {OP(LB),     "lb d,i(s)",   "iiiiiiiiiiii sssss 000 ddddd 0000011"},
    {OP(LH),     "lh d,i(s)",   "iiiiiiiiiiii sssss 001 ddddd 0000011"},
    {OP(LW),     "lw d,i(s)",   "iiiiiiiiiiii sssss 010 ddddd 0000011"},
    {OP(LBU),    "lbu d,i(s)",  "iiiiiiiiiiii sssss 100 ddddd 0000011"},
    {OP(LHU),    "lhu d,i(s)",  "iiiiiiiiiiii sssss 101 ddddd 0000011"},
    {OP(SB),     "sb t,i(s)",   "iiiiiii ttttt sssss 000 iiiii 0100011"},
    {OP(SH),     "sh t,i(s)",   "iiiiiii ttttt sssss 001 iiiii 0100011"},
    {OP(SW),     "sw t,i(s)",   "iiiiiii ttttt sssss 010 iiiii 0100011"},
    {OP(ADDI),   "addi d,s,i",  "iiiiiiiiiiii sssss 000 ddddd 0010011"},
    {OP(SLTI),   "slti d,s,i",  "iiiiiiiiiiii sssss 010 ddddd 0010011"},
    {OP(SLTIU),  "sltiu d,s,i", "iiiiiiiiiiii sssss 011 ddddd 0010011"},
    {OP(XORI),   "xori d,s,i",  "iiiiiiiiiiii sssss 100 ddddd 0010011"},
    {OP(ORI),    "ori d,s,i",   "iiiiiiiiiiii sssss 110 ddddd 0010011"},
    {OP(ANDI),   "andi d,s,i",  "iiiiiiiiiiii sssss 111 ddddd 0010011"},
    {OP(SLLI),   "slli d,s,x",  "0000000 uuuuu sssss 001 ddddd 0010011"},
    {OP(SRLI),   "srli d,s,x",  "0000000 uuuuu sssss 101 ddddd 0010011"},
    {OP(SRAI),   "srai d,s,x",  "0100000 uuuuu sssss 101 ddddd 0010011"},
    {OP(ADD),    "add d,s,t",   "0000000 ttttt sssss 000 ddddd 0110011"},
    {OP(SUB),    "sub d,s,t",   "0100000 ttttt sssss 000 ddddd 0110011"},
    {OP(SLL),    "sll d,s,t",   "0000000 ttttt sssss 001 ddddd 0110011"},
    {OP(SLT),    "slt d,s,t",   "0000000 ttttt sssss 010 ddddd 0110011"},
    {OP(SLTU),   "sltu d,s,t",  "0000000 ttttt sssss 011 ddddd 0110011"},
    {OP(XOR),    "xor d,s,t",   "0000000 ttttt sssss 100 ddddd 0110011"},
    {OP(SRL),    "srl d,s,t",   "0000000 ttttt sssss 101 ddddd 0110011"},
    {OP(SRA),    "sra d,s,t",   "0100000 ttttt sssss 101 ddddd 0110011"},
    {OP(OR),     "or d,s,t",    "0000000 ttttt sssss 110 ddddd 0110011"},
    {OP(AND),    "and d,s,t",   "0000000 ttttt sssss 111 ddddd 0110011"},
    {OP(FENCE),  "fence",       "xxxx 11111111 xxxxx 000 xxxxx 0001111"},
    {OP(FENCE),  "fence f",     "xxxx uuuuuuuu xxxxx 000 xxxxx 0001111"},

    /* Zifencei, Zicsr and the privileged instructions */
    {OP(FENCE_I), "fence.i",     "xxxxxxxxxxxx xxxxx 001 xxxxx 0001111"},
    {OP(ECALL),  "ecall",        "000000000000 00000 000 00000 1110011"},
    {OP(EBREAK), "ebreak",       "000000000001 00000 000 00000 1110011"},
    {OP(SRET),   "sret",         "000100000010 00000 000 00000 1110011"},
    {OP(MRET),   "mret",         "001100000010 00000 000 00000 1110011"},
    {OP(WFI),    "wfi",          "000100000101 00000 000 00000 1110011"},
    {OP(UNIMP),  "unimp",        "110000000000 00000 001 00000 1110011"},
    {OP(CSRRW),  "csrrw d,c,s",  "cccccccccccc sssss 001 ddddd 1110011"},
    {OP(CSRRS),  "csrrs d,c,s",  "cccccccccccc sssss 010 ddddd 1110011"},
    {OP(CSRRC),  "csrrc d,c,s",  "cccccccccccc sssss 011 ddddd 1110011"},
    {OP(CSRRWI), "csrrwi d,c,i", "cccccccccccc uuuuu 101 ddddd 1110011"},
    {OP(CSRRSI), "csrrsi d,c,i", "cccccccccccc uuuuu 110 ddddd 1110011"},
    {OP(CSRRCI), "csrrci d,c,i", "cccccccccccc uuuuu 111 ddddd 1110011"},

    /* M */
    {OP(MUL),    "mul d,s,t",    "0000001 ttttt sssss 000 ddddd 0110011"},
    {OP(MULH),   "mulh d,s,t",   "0000001 ttttt sssss 001 ddddd 0110011"},
    {OP(MULHSU), "mulhsu d,s,t", "0000001 ttttt sssss 010 ddddd 0110011"},
    {OP(MULHU),  "mulhu d,s,t",  "0000001 ttttt sssss 011 ddddd 0110011"},
    {OP(DIV),    "div d,s,t",    "0000001 ttttt sssss 100 ddddd 0110011"},
    {OP(DIVU),   "divu d,s,t",   "0000001 ttttt sssss 101 ddddd 0110011"},
    {OP(REM),    "rem d,s,t",    "0000001 ttttt sssss 110 ddddd 0110011"},
    {OP(REMU),   "remu d,s,t",   "0000001 ttttt sssss 111 ddddd 0110011"},

    /* A */
    {OP(LR),      "lr.wO d,(s)",        "00010 oo 00000 sssss 010 ddddd 0101111"},
    {OP(SC),      "sc.wO d,t,(s)",      "00011 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOSWAP), "amoswap.wO d,t,(s)", "00001 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOADD),  "amoadd.wO d,t,(s)",  "00000 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOXOR),  "amoxor.wO d,t,(s)",  "00100 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOAND),  "amoand.wO d,t,(s)",  "01100 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOOR),   "amoor.wO d,t,(s)",   "01000 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOMIN),  "amomin.wO d,t,(s)",  "10000 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOMAX),  "amomax.wO d,t,(s)",  "10100 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOMINU), "amominu.wO d,t,(s)", "11000 oo ttttt sssss 010 ddddd 0101111"},
    {OP(AMOMAXU), "amomaxu.wO d,t,(s)", "11100 oo ttttt sssss 010 ddddd 0101111"},

    /* F and D */
    {OP(FLW),       "flw D,i(s)",        "iiiiiiiiiiii sssss 010 ddddd 0000111"},
    {OP(OTHER),     "fld D,i(s)",        "iiiiiiiiiiii sssss 011 ddddd 0000111"},
    {OP(FSW),       "fsw T,i(s)",        "iiiiiii ttttt sssss 010 iiiii 0100111"},
    {OP(OTHER),     "fsd T,i(s)",        "iiiiiii ttttt sssss 011 iiiii 0100111"},
    {OP(FMADD),     "fmadd.P D,S,T,Rm",  "rrrrr 0p ttttt sssss mmm ddddd 1000011"},
    {OP(FMSUB),     "fmsub.P D,S,T,Rm",  "rrrrr 0p ttttt sssss mmm ddddd 1000111"},
    {OP(FNMSUB),    "fnmsub.P D,S,T,Rm", "rrrrr 0p ttttt sssss mmm ddddd 1001011"},
    {OP(FNMADD),    "fnmadd.P D,S,T,Rm", "rrrrr 0p ttttt sssss mmm ddddd 1001111"},
    {OP(FADD),      "fadd.P D,S,Tm",     "00000 0p ttttt sssss mmm ddddd 1010011"},
    {OP(FSUB),      "fsub.P D,S,Tm",     "00001 0p ttttt sssss mmm ddddd 1010011"},
    {OP(FMUL),      "fmul.P D,S,Tm",     "00010 0p ttttt sssss mmm ddddd 1010011"},
    {OP(FDIV),      "fdiv.P D,S,Tm",     "00011 0p ttttt sssss mmm ddddd 1010011"},
    {OP(FSQRT),     "fsqrt.P D,Sm",      "01011 0p 00000 sssss mmm ddddd 1010011"},
    {OP(FSGNJ),     "fsgnj.P D,S,T",     "00100 0p ttttt sssss 000 ddddd 1010011"},
    {OP(FSGNJN),    "fsgnjn.P D,S,T",    "00100 0p ttttt sssss 001 ddddd 1010011"},
    {OP(FSGNJX),    "fsgnjx.P D,S,T",    "00100 0p ttttt sssss 010 ddddd 1010011"},
    {OP(FMIN),      "fmin.P D,S,T",      "00101 0p ttttt sssss 000 ddddd 1010011"},
    {OP(FMAX),      "fmax.P D,S,T",      "00101 0p ttttt sssss 001 ddddd 1010011"},
    {OP(FLE),       "fle.P d,S,T",       "10100 0p ttttt sssss 000 ddddd 1010011"},
    {OP(FLT),       "flt.P d,S,T",       "10100 0p ttttt sssss 001 ddddd 1010011"},
    {OP(FEQ),       "feq.P d,S,T",       "10100 0p ttttt sssss 010 ddddd 1010011"},
    {OP(FCLASS),    "fclass.P d,S",      "11100 0p 00000 sssss 001 ddddd 1010011"},
    {OP(FCVT_W_S),  "fcvt.w.P d,Sm",     "11000 0p 00000 sssss mmm ddddd 1010011"},
    {OP(FCVT_WU_S), "fcvt.wu.P d,Sm",    "11000 0p 00001 sssss mmm ddddd 1010011"},
    {OP(FCVT_S_W),  "fcvt.s.w D,sm",     "11010 00 00000 sssss mmm ddddd 1010011"},
    {OP(FCVT_S_WU), "fcvt.s.wu D,sm",    "11010 00 00001 sssss mmm ddddd 1010011"},
    {OP(FMV_X_W),   "fmv.x.w d,S",       "11100 00 00000 sssss 000 ddddd 1010011"},
    {OP(FMV_W_X),   "fmv.w.x D,s",       "11110 00 00000 sssss 000 ddddd 1010011"},
    {OP(OTHER),     "fcvt.d.w D,s",      "11010 01 00000 sssss 000 ddddd 1010011"},
    {OP(OTHER),     "fcvt.d.wu D,s",     "11010 01 00001 sssss 000 ddddd 1010011"},
    {OP(OTHER),     "fcvt.s.d D,Sm",     "01000 00 00001 sssss mmm ddddd 1010011"},
    {OP(OTHER),     "fcvt.d.s D,S",      "01000 01 00000 sssss 000 ddddd 1010011"},

    /* Zba, Zbb and Zbs */
    {OP(OTHER), "sh1add d,s,t", "0010000 ttttt sssss 010 ddddd 0110011"},
    {OP(OTHER), "sh2add d,s,t", "0010000 ttttt sssss 100 ddddd 0110011"},
    {OP(OTHER), "sh3add d,s,t", "0010000 ttttt sssss 110 ddddd 0110011"},
    {OP(OTHER), "xnor d,s,t",   "0100000 ttttt sssss 100 ddddd 0110011"},
    {OP(OTHER), "orn d,s,t",    "0100000 ttttt sssss 110 ddddd 0110011"},
    {OP(OTHER), "andn d,s,t",   "0100000 ttttt sssss 111 ddddd 0110011"},
    {OP(OTHER), "min d,s,t",    "0000101 ttttt sssss 100 ddddd 0110011"},
    {OP(OTHER), "minu d,s,t",   "0000101 ttttt sssss 101 ddddd 0110011"},
    {OP(OTHER), "max d,s,t",    "0000101 ttttt sssss 110 ddddd 0110011"},
    {OP(OTHER), "maxu d,s,t",   "0000101 ttttt sssss 111 ddddd 0110011"},
    {OP(OTHER), "rol d,s,t",    "0110000 ttttt sssss 001 ddddd 0110011"},
    {OP(OTHER), "ror d,s,t",    "0110000 ttttt sssss 101 ddddd 0110011"},
    {OP(OTHER), "rori d,s,x",   "0110000 uuuuu sssss 101 ddddd 0010011"},
    {OP(OTHER), "clz d,s",      "0110000 00000 sssss 001 ddddd 0010011"},
    {OP(OTHER), "ctz d,s",      "0110000 00001 sssss 001 ddddd 0010011"},
    {OP(OTHER), "cpop d,s",     "0110000 00010 sssss 001 ddddd 0010011"},
    {OP(OTHER), "sext.b d,s",   "0110000 00100 sssss 001 ddddd 0010011"},
    {OP(OTHER), "sext.h d,s",   "0110000 00101 sssss 001 ddddd 0010011"},
    {OP(OTHER), "zext.h d,s",   "0000100 00000 sssss 100 ddddd 0110011"},
    {OP(OTHER), "orc.b d,s",    "0010100 00111 sssss 101 ddddd 0010011"},
    {OP(OTHER), "rev8 d,s",     "0110100 11000 sssss 101 ddddd 0010011"},
    {OP(OTHER), "bclr d,s,t",   "0100100 ttttt sssss 001 ddddd 0110011"},
    {OP(OTHER), "bext d,s,t",   "0100100 ttttt sssss 101 ddddd 0110011"},
    {OP(OTHER), "binv d,s,t",   "0110100 ttttt sssss 001 ddddd 0110011"},
    {OP(OTHER), "bset d,s,t",   "0010100 ttttt sssss 001 ddddd 0110011"},
    {OP(OTHER), "bclri d,s,x",  "0100100 uuuuu sssss 001 ddddd 0010011"},
    {OP(OTHER), "bexti d,s,x",  "0100100 uuuuu sssss 101 ddddd 0010011"},
    {OP(OTHER), "binvi d,s,x",  "0110100 uuuuu sssss 001 ddddd 0010011"},
    {OP(OTHER), "bseti d,s,x",  "0010100 uuuuu sssss 001 ddddd 0010011"},

    {OP(OTHER), NULL, ""},
};
/* clang-format on */

/* An encoding in the form that is quick to apply. */
typedef struct {
    guint32 mask, match;
    guint32 fields['z' - 'a' + 1]; /* the bits of each letter */
    guint8 places[32];             /* of the immediate's bits, from the highest down */
} Matcher;

static guint32 bits_of(const char *pattern, char letter)
{
    guint32 bits = 0;

    for (; *pattern; pattern++)
        if (*pattern != ' ')
            bits = bits << 1 | (*pattern == letter);
    return bits;
}

static guint32 field_of(const Matcher *matcher, char letter)
{
    return matcher->fields[letter - 'a'];
}

static void place_immediate(Matcher *matcher, const char *order)
{
    guint width = __builtin_popcount(field_of(matcher, 'i') | field_of(matcher, 'u'));

    for (guint n = 0; n < width;) {
        guint high = width - 1, low = 0;

        if (order) {
            char *end;

            high = strtoul(order, &end, 10);
            low = *end == ':' ? strtoul(end + 1, &end, 10) : high;
            order = end + 1;
        }
        for (guint place = high + 1; place > low; place--)
            matcher->places[n++] = place - 1;
    }
}

static const Matcher *all_matchers(void)
{
    static Matcher matchers[G_N_ELEMENTS(encodings)];
    static gsize is_ready;

    if (g_once_init_enter(&is_ready)) {
        for (guint i = 0; i < G_N_ELEMENTS(encodings); i++) {
            Matcher *matcher = &matchers[i];

            matcher->match = bits_of(encodings[i].pattern, '1');
            matcher->mask = bits_of(encodings[i].pattern, '0') | matcher->match;
            for (guint letter = 0; letter < G_N_ELEMENTS(matcher->fields); letter++)
                matcher->fields[letter] = bits_of(encodings[i].pattern, (char)('a' + letter));
            place_immediate(matcher, encodings[i].order);
        }
        g_once_init_leave(&is_ready, TRUE);
    }
    return matchers;
}

static guint read_field(guint32 bits, guint32 field)
{
    return field ? (bits & field) >> __builtin_ctz(field) : 0;
}

static guint read_register(guint32 bits, guint32 field)
{
    return read_field(bits, field) + (read_field(field, field) == 7 ? 8 : 0);
}

static guint32 read_immediate(guint32 bits, const Matcher *matcher)
{
    guint32 field = field_of(matcher, 'i') | field_of(matcher, 'u');
    guint32 sign = field_of(matcher, 'i') ? 1U << matcher->places[0] : 0;
    guint32 value = 0;

    for (const guint8 *place = matcher->places; field; place++) {
        guint highest = 31 - __builtin_clz(field);

        value |= (bits >> highest & 1) << *place;
        field ^= 1U << highest;
    }
    return (value ^ sign) - sign;
}

/* The syntax has a capital for a floating-point register. */
static guint first_register(const Encoding *encoding, char capital)
{
    return encoding->syntax && strchr(encoding->syntax, capital) ? FWP_RISCV_F0 : 0;
}

FwpRiscvInstruction fwp_riscv_decode(guint32 bits)
{
    const Matcher *matchers = all_matchers(), *matcher = matchers;

    while ((bits & matcher->mask) != matcher->match)
        matcher++;

    const Encoding *encoding = &encodings[matcher - matchers];
    guint32 both = field_of(matcher, 'e');
    gboolean is_double = (bits & field_of(matcher, 'p')) != 0;

    return (FwpRiscvInstruction){
        .operation = is_double ? FWP_RISCV_OTHER : encoding->operation,
        .bits = fwp_riscv_size(bits) == 2 ? (guint16)bits : bits,
        .size = fwp_riscv_size(bits),
        .rd = first_register(encoding, 'D') + encoding->rd +
              read_register(bits, field_of(matcher, 'd') | both),
        .rs1 = first_register(encoding, 'S') + encoding->rs1 +
               read_register(bits, field_of(matcher, 's') | both),
        .rs2 = first_register(encoding, 'T') + read_register(bits, field_of(matcher, 't')),
        .rs3 = first_register(encoding, 'R') + read_register(bits, field_of(matcher, 'r')),
        .immediate = read_immediate(bits, matcher),
        .csr = read_field(bits, field_of(matcher, 'c')),
        .rounding = read_field(bits, field_of(matcher, 'm')),
        .ordering = read_field(bits, field_of(matcher, 'o')),
        .is_double = is_double,
        .syntax = encoding->syntax,
    };
}
