/* RV32 instructions as data, for the disassembler and the simulator. Any thread may call these. */
#pragma once

#include <glib.h>

enum {
    FWP_RISCV_ZERO,
    FWP_RISCV_RA,
    FWP_RISCV_SP,
    FWP_RISCV_A0 = 10,
    FWP_RISCV_A1,
    FWP_RISCV_F0 = 32,
};

#define FWP_RISCV_DYNAMIC_ROUNDING 7

#define FWP_RISCV_CSRS(X)                                                                          \
    X(FFLAGS, "fflags", 0x001)                                                                     \
    X(FRM, "frm", 0x002)                                                                           \
    X(FCSR, "fcsr", 0x003)                                                                         \
    X(MSTATUS, "mstatus", 0x300)                                                                   \
    X(MISA, "misa", 0x301)                                                                         \
    X(MIE, "mie", 0x304)                                                                           \
    X(MTVEC, "mtvec", 0x305)                                                                       \
    X(MCOUNTEREN, "mcounteren", 0x306)                                                             \
    X(MSTATUSH, "mstatush", 0x310)                                                                 \
    X(MCOUNTINHIBIT, "mcountinhibit", 0x320)                                                       \
    X(MSCRATCH, "mscratch", 0x340)                                                                 \
    X(MEPC, "mepc", 0x341)                                                                         \
    X(MCAUSE, "mcause", 0x342)                                                                     \
    X(MTVAL, "mtval", 0x343)                                                                       \
    X(MIP, "mip", 0x344)                                                                           \
    X(MCYCLE, "mcycle", 0xb00)                                                                     \
    X(MINSTRET, "minstret", 0xb02)                                                                 \
    X(MCYCLEH, "mcycleh", 0xb80)                                                                   \
    X(MINSTRETH, "minstreth", 0xb82)                                                               \
    X(CYCLE, "cycle", 0xc00)                                                                       \
    X(TIME, "time", 0xc01)                                                                         \
    X(INSTRET, "instret", 0xc02)                                                                   \
    X(CYCLEH, "cycleh", 0xc80)                                                                     \
    X(TIMEH, "timeh", 0xc81)                                                                       \
    X(INSTRETH, "instreth", 0xc82)                                                                 \
    X(MVENDORID, "mvendorid", 0xf11)                                                               \
    X(MARCHID, "marchid", 0xf12)                                                                   \
    X(MIMPID, "mimpid", 0xf13)                                                                     \
    X(MHARTID, "mhartid", 0xf14)

#define FWP_RISCV_CSR_CONSTANT(constant, name, number) FWP_CSR_##constant = (number),
enum {
    FWP_RISCV_CSRS(FWP_RISCV_CSR_CONSTANT)
};

/* clang-format off */
typedef enum {
    FWP_RISCV_OTHER, /* none of RV32IMAFC, though it may have a text */
    FWP_RISCV_UNIMP, /* illegal on purpose */
    FWP_RISCV_LUI, FWP_RISCV_AUIPC, FWP_RISCV_JAL, FWP_RISCV_JALR,
    FWP_RISCV_BEQ, FWP_RISCV_BNE, FWP_RISCV_BLT, FWP_RISCV_BGE, FWP_RISCV_BLTU, FWP_RISCV_BGEU,
    FWP_RISCV_LB, FWP_RISCV_LH, FWP_RISCV_LW, FWP_RISCV_LBU, FWP_RISCV_LHU,
    FWP_RISCV_SB, FWP_RISCV_SH, FWP_RISCV_SW,
    FWP_RISCV_ADDI, FWP_RISCV_SLTI, FWP_RISCV_SLTIU, FWP_RISCV_XORI, FWP_RISCV_ORI, FWP_RISCV_ANDI,
    FWP_RISCV_SLLI, FWP_RISCV_SRLI, FWP_RISCV_SRAI,
    FWP_RISCV_ADD, FWP_RISCV_SUB, FWP_RISCV_SLL, FWP_RISCV_SLT, FWP_RISCV_SLTU, FWP_RISCV_XOR,
    FWP_RISCV_SRL, FWP_RISCV_SRA, FWP_RISCV_OR, FWP_RISCV_AND,
    FWP_RISCV_MUL, FWP_RISCV_MULH, FWP_RISCV_MULHSU, FWP_RISCV_MULHU,
    FWP_RISCV_DIV, FWP_RISCV_DIVU, FWP_RISCV_REM, FWP_RISCV_REMU,

    FWP_RISCV_FENCE, FWP_RISCV_FENCE_I, FWP_RISCV_ECALL, FWP_RISCV_EBREAK, FWP_RISCV_MRET,
    FWP_RISCV_SRET, FWP_RISCV_WFI,
    FWP_RISCV_CSRRW, FWP_RISCV_CSRRS, FWP_RISCV_CSRRC,
    FWP_RISCV_CSRRWI, FWP_RISCV_CSRRSI, FWP_RISCV_CSRRCI,

    FWP_RISCV_LR, FWP_RISCV_SC, FWP_RISCV_AMOSWAP, FWP_RISCV_AMOADD, FWP_RISCV_AMOXOR,
    FWP_RISCV_AMOAND, FWP_RISCV_AMOOR, FWP_RISCV_AMOMIN, FWP_RISCV_AMOMAX, FWP_RISCV_AMOMINU,
    FWP_RISCV_AMOMAXU,

    FWP_RISCV_FLW, FWP_RISCV_FSW, FWP_RISCV_FMV_X_W, FWP_RISCV_FMV_W_X,
    FWP_RISCV_FMADD, FWP_RISCV_FMSUB, FWP_RISCV_FNMSUB, FWP_RISCV_FNMADD,
    FWP_RISCV_FADD, FWP_RISCV_FSUB, FWP_RISCV_FMUL, FWP_RISCV_FDIV, FWP_RISCV_FSQRT,
    FWP_RISCV_FSGNJ, FWP_RISCV_FSGNJN, FWP_RISCV_FSGNJX, FWP_RISCV_FMIN, FWP_RISCV_FMAX,
    FWP_RISCV_FEQ, FWP_RISCV_FLT, FWP_RISCV_FLE, FWP_RISCV_FCLASS,
    FWP_RISCV_FCVT_W_S, FWP_RISCV_FCVT_WU_S, FWP_RISCV_FCVT_S_W, FWP_RISCV_FCVT_S_WU,
    FWP_RISCV_N_OPERATIONS,
} FwpRiscvOperation;
/* clang-format on */

/* A compressed instruction is given as the one that it stands for. What it lacks is 0. */
typedef struct {
    FwpRiscvOperation operation;
    guint32 bits;
    guint size;
    guint rd, rs1, rs2, rs3; /* floating-point registers count from FWP_RISCV_F0 */
    guint32 immediate;       /* extended, and in its place for LUI and AUIPC */
    guint csr, rounding, ordering;
    gboolean is_double;
    const char *syntax; /* NULL if it is unknown */
} FwpRiscvInstruction;

static inline guint fwp_riscv_size(guint32 first_halfword)
{
    return (first_halfword & 3) == 3 ? 4 : 2;
}

/* The upper half of @bits is ignored if the lower is a whole instruction. */
FwpRiscvInstruction fwp_riscv_decode(guint32 bits);

/* As an assembler would read it. The caller frees it. */
char *fwp_riscv_text(const FwpRiscvInstruction *instruction, guint32 address);
