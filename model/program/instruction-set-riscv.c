/* Control flow in RISC-V code, from the unprivileged specification. An instruction is a word if
 * its two lowest bits are set, and otherwise a compressed halfword. A jump that keeps its return
 * address is a call. */
#include "program/instruction-set.h"

#include <elf.h>

enum {
    ZERO = 0,
    RETURN_ADDRESS = 1
};
enum {
    OPCODE_BRANCH = 0x63,
    OPCODE_JALR = 0x67,
    OPCODE_JAL = 0x6f
};
enum {
    NOP = 0x13,
    COMPRESSED_NOP = 0x1,
    MRET = 0x30200073,
    SRET = 0x10200073
};

static void note_indirect(FwpDecoded *decoded, gboolean is_call, guint base)
{
    decoded->flags = FWP_INSTRUCTION_BRANCH | (is_call ? FWP_INSTRUCTION_CALL : 0);
    decoded->is_computed = !is_call && base != RETURN_ADDRESS;
}

static void decode_compressed(const FwpCodePoint *point, guint32 op, FwpDecoded *decoded)
{
    gboolean is_call = (op & 0xe003) == 0x2001 && point->address_size == 4;

    if ((op & 0xe003) == 0xa001 || is_call) /* C.J, C.JAL */
        fwp_decoded_jump(decoded, is_call ? FWP_INSTRUCTION_CALL : 0, point->address,
                         fwp_bits(op, 12, 12) << 11 | fwp_bits(op, 11, 11) << 4 |
                             fwp_bits(op, 10, 9) << 8 | fwp_bits(op, 8, 8) << 10 |
                             fwp_bits(op, 7, 7) << 6 | fwp_bits(op, 6, 6) << 7 |
                             fwp_bits(op, 5, 3) << 1 | fwp_bits(op, 2, 2) << 5,
                         12);
    else if ((op & 0xc003) == 0xc001) /* C.BEQZ, C.BNEZ */
        fwp_decoded_jump(decoded, FWP_INSTRUCTION_CONDITIONAL, point->address,
                         fwp_bits(op, 12, 12) << 8 | fwp_bits(op, 11, 10) << 3 |
                             fwp_bits(op, 6, 5) << 6 | fwp_bits(op, 4, 3) << 1 |
                             fwp_bits(op, 2, 2) << 5,
                         9);
    else if ((op & 0xe07f) == 0x8002 && fwp_bits(op, 11, 7) != ZERO) /* C.JR, C.JALR */
        note_indirect(decoded, (op & 0x1000) != 0, fwp_bits(op, 11, 7));
    else
        decoded->is_filler = op == COMPRESSED_NOP || op == 0;
}

static void decode_word(const FwpCodePoint *point, guint32 op, FwpDecoded *decoded)
{
    gboolean is_call = fwp_bits(op, 11, 7) != ZERO;
    guint opcode = fwp_bits(op, 6, 0);

    if (opcode == OPCODE_BRANCH)
        fwp_decoded_jump(decoded, FWP_INSTRUCTION_CONDITIONAL, point->address,
                         fwp_bits(op, 31, 31) << 12 | fwp_bits(op, 30, 25) << 5 |
                             fwp_bits(op, 11, 8) << 1 | fwp_bits(op, 7, 7) << 11,
                         13);
    else if (opcode == OPCODE_JAL)
        fwp_decoded_jump(decoded, is_call ? FWP_INSTRUCTION_CALL : 0, point->address,
                         fwp_bits(op, 31, 31) << 20 | fwp_bits(op, 30, 21) << 1 |
                             fwp_bits(op, 20, 20) << 11 | fwp_bits(op, 19, 12) << 12,
                         21);
    else if (opcode == OPCODE_JALR)
        note_indirect(decoded, is_call, fwp_bits(op, 19, 15));
    else if (op == MRET || op == SRET)
        decoded->flags = FWP_INSTRUCTION_BRANCH;
    else
        decoded->is_filler = op == NOP;
}

static void decode(FwpCodePoint *point, FwpDecoded *decoded)
{
    guint32 first = fwp_code_read(point, 0, 2);

    if ((first & 3) != 3) {
        decode_compressed(point, first, decoded);
    } else if (point->available >= 4) {
        decoded->size = 4;
        decode_word(point, fwp_code_read(point, 0, 4), decoded);
    }
}

const FwpInstructionSet fwp_riscv_set = {
    .machine = EM_RISCV,
    .kind = FWP_CODE_NATIVE,
    .smallest = 2,
    .is_always_little_endian = TRUE,
    .decode = decode,
};
