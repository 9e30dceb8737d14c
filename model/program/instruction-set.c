/* The list of machines, and the decoder for those that Capstone reads for us. */
#include "program/instruction-set.h"

#include <elf.h>

static gboolean is_in_group(const FwpCodePoint *point, const cs_insn *instruction, guint group)
{
    return cs_insn_group(point->capstone, instruction, group);
}

/* Capstone groups branches, but not on every machine, and never says which are conditional. */
static guint flags_of(const FwpCodePoint *point, const cs_insn *instruction)
{
    static const char *const calls[] = {"bl",   "jal", "jalr", "bal",   "bctrl", "blrl",
                                        "call", "jsr", "bsr",  "brasl", NULL};
    static const char *const jumps[] = {"jmp", "ljmp", "b",    "br",  "j",   "jr",   "ba",
                                        "bra", "blr",  "bctr", "rts", "ret", "retl", NULL};
    g_autofree char *name = g_strndup(instruction->mnemonic, strcspn(instruction->mnemonic, ","));

    if (is_in_group(point, instruction, CS_GRP_CALL) || g_strv_contains(calls, name))
        return FWP_INSTRUCTION_BRANCH | FWP_INSTRUCTION_CALL;
    if (is_in_group(point, instruction, CS_GRP_RET) ||
        is_in_group(point, instruction, CS_GRP_IRET) || g_strv_contains(jumps, name))
        return FWP_INSTRUCTION_BRANCH;
    return is_in_group(point, instruction, CS_GRP_JUMP)
               ? FWP_INSTRUCTION_BRANCH | FWP_INSTRUCTION_CONDITIONAL
               : 0;
}

static void decode_with_capstone(FwpCodePoint *point, FwpDecoded *decoded)
{
    cs_insn *instruction;

    if (!point->capstone || cs_disasm(point->capstone, point->bytes, point->available,
                                      point->address, 1, &instruction) == 0)
        return;
    decoded->size = instruction->size;
    decoded->flags = flags_of(point, instruction);
    decoded->is_filler =
        strcmp(instruction->mnemonic, "nop") == 0 || strcmp(instruction->mnemonic, "int3") == 0;

    const char *operand = strrchr(instruction->op_str, ' ');
    operand = operand ? operand + 1 : instruction->op_str;
    operand += *operand == '#' || *operand == '$';
    if (decoded->flags && g_str_has_prefix(operand, "0x")) {
        char *end;

        decoded->target = g_ascii_strtoull(operand, &end, 16);
        decoded->has_target = *end == '\0';
    }
    decoded->is_computed =
        decoded->flags == FWP_INSTRUCTION_BRANCH && !decoded->has_target && *instruction->op_str;
    cs_free(instruction, 1);
}

#define CAPSTONE_SET(machine, smallest, is_little_endian, architecture, mode)                      \
    &(const FwpInstructionSet)                                                                     \
    {                                                                                              \
        machine, FWP_CODE_NATIVE, smallest, is_little_endian, decode_with_capstone, NULL, TRUE,    \
            architecture, mode                                                                     \
    }

static const FwpInstructionSet *const sets[] = {
    &fwp_thumb_set,
    &fwp_arm_set,
    &fwp_riscv_set,
    CAPSTONE_SET(EM_AARCH64, 4, TRUE, CS_ARCH_ARM64, 0),
    CAPSTONE_SET(EM_386, 1, TRUE, CS_ARCH_X86, CS_MODE_32),
    CAPSTONE_SET(EM_X86_64, 1, TRUE, CS_ARCH_X86, CS_MODE_64),
    CAPSTONE_SET(EM_MIPS, 4, FALSE, CS_ARCH_MIPS, CS_MODE_MIPS64),
    CAPSTONE_SET(EM_PPC, 4, FALSE, CS_ARCH_PPC, CS_MODE_32),
    CAPSTONE_SET(EM_PPC64, 4, FALSE, CS_ARCH_PPC, CS_MODE_64),
    CAPSTONE_SET(EM_SPARC, 4, FALSE, CS_ARCH_SPARC, 0),
    CAPSTONE_SET(EM_68K, 2, FALSE, CS_ARCH_M68K, CS_MODE_M68K_040),
};

/* With no decoder, the code is shown in pieces of the smallest size. */
static const FwpInstructionSet unknown_set = {.smallest = 2, .decode = decode_with_capstone};
static const FwpInstructionSet unaligned_set = {.smallest = 1, .decode = decode_with_capstone};

static const FwpInstructionSet *find_set(guint machine, FwpCodeKind kind)
{
    for (guint i = 0; i < G_N_ELEMENTS(sets); i++) {
        if (sets[i]->machine == machine && sets[i]->kind == kind)
            return sets[i];
    }
    return machine == EM_XTENSA || machine == EM_8051 || machine == EM_STM8 || machine == EM_RX ||
                   machine == EM_RL78
               ? &unaligned_set
               : &unknown_set;
}

static csh open_capstone(const FwpInstructionSet *set, gboolean is_big_endian)
{
    cs_mode mode = set->capstone_mode | (is_big_endian ? CS_MODE_BIG_ENDIAN : 0);
    csh handle;

    if (!set->has_capstone || cs_open(set->capstone_architecture, mode, &handle) != CS_ERR_OK)
        return 0;
    if (set->decode == decode_with_capstone)
        cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    return handle;
}

FwpDecoder *fwp_decoder_get(GPtrArray *decoders, const FwpProgram *program, const FwpRange *code)
{
    const FwpImageFacts *facts = &program->image_facts[code->detail];
    const FwpMachine *machine = &facts->machine;
    const FwpInstructionSet *set = find_set(machine->machine, code->value);
    /* In Arm's BE8, only data is big-endian. */
    gboolean is_big_endian = machine->is_big_endian && !set->is_always_little_endian &&
                             !(machine->machine == EM_ARM && facts->elf_flags & EF_ARM_BE8);
    FwpDecoder *decoder;

    for (guint i = 0; i < decoders->len; i++) {
        decoder = decoders->pdata[i];
        if (decoder->set == set && decoder->point.is_big_endian == is_big_endian &&
            decoder->point.address_size == machine->address_size)
            return decoder;
    }
    decoder = g_new(FwpDecoder, 1);
    *decoder = (FwpDecoder){set,
                            {.is_big_endian = is_big_endian,
                             .address_size = machine->address_size,
                             .capstone = open_capstone(set, is_big_endian)}};
    g_ptr_array_add(decoders, decoder);
    return decoder;
}

void fwp_decoder_free(gpointer data)
{
    FwpDecoder *decoder = data;

    if (decoder->point.capstone)
        cs_close(&decoder->point.capstone);
    g_free(decoder);
}
