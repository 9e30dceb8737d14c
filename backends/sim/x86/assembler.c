#include "sim/x86/assembler.h"

#define FIRST_CAPACITY 4096
#define OPCODE_MASK 0xffffff
#define REX 0x40

static inline void put(FwpAssembler *code, guint64 value, guint n_bytes)
{
    if (G_UNLIKELY(code->size + sizeof value > code->capacity)) {
        code->capacity = MAX(2 * code->capacity, FIRST_CAPACITY);
        code->bytes = g_realloc(code->bytes, code->capacity);
    }
    memcpy(code->bytes + code->size, &value, sizeof value);
    code->size += n_bytes;
}

static gboolean fits_byte(gint32 value)
{
    return value == (gint8)value;
}

static void put_opcode(FwpAssembler *code, FwpX86Opcode opcode, guint name, FwpX86Operand operand)
{
    guint rex = (opcode & X86_64_BITS ? 8 : 0) | (name & 8) >> 1 | (operand.index & 8) >> 2 |
                (operand.base & 8) >> 3;
    guint n_bytes = (g_bit_storage(opcode & OPCODE_MASK) + 7) / 8;

    if (opcode & X86_16_BITS)
        put(code, 0x66, 1);
    if (opcode & (X86_SINGLE | X86_DOUBLE))
        put(code, opcode & X86_SINGLE ? 0xf3 : 0xf2, 1);
    /* Without REX, the bytes of RSP to RDI would be the second bytes of RAX to RBX. */
    if (rex || (opcode & X86_8_BITS))
        put(code, REX | rex, 1);
    put(code, GUINT32_SWAP_LE_BE(opcode) >> (32 - 8 * n_bytes), n_bytes);
}

void fwp_x86(FwpAssembler *code, FwpX86Opcode opcode, FwpX86Register name, FwpX86Operand operand)
{
    guint middle = (name & 7) << 3, base = operand.base & 7;
    guint mode = fits_byte(operand.offset) ? 1 : 2;

    put_opcode(code, opcode, name, operand);
    if (!operand.is_memory) {
        put(code, 0xc0 | middle | base, 1);
        return;
    }
    if (operand.offset == 0 && base != RBP)
        mode = 0;
    if (operand.index == NO_REGISTER && base != RSP) {
        put(code, mode << 6 | middle | base, 1);
    } else {
        guint index = operand.index == NO_REGISTER ? RSP : operand.index & 7;

        put(code, mode << 6 | middle | RSP, 1);
        put(code, operand.scale << 6 | index << 3 | base, 1);
    }
    put(code, operand.offset, mode == 2 ? 4 : mode);
}

void fwp_x86_long_immediate(FwpAssembler *code, FwpX86Opcode opcode, FwpX86Operand operand,
                            gint32 value)
{
    fwp_x86(code, 0x81 | (opcode & X86_64_BITS), opcode >> 3 & 7, operand);
    put(code, value, 4);
}

void fwp_x86_immediate(FwpAssembler *code, FwpX86Opcode opcode, FwpX86Operand operand, gint32 value)
{
    if (!fits_byte(value)) {
        fwp_x86_long_immediate(code, opcode, operand, value);
        return;
    }
    fwp_x86(code, 0x83 | (opcode & X86_64_BITS), opcode >> 3 & 7, operand);
    put(code, value, 1);
}

void fwp_x86_test_byte(FwpAssembler *code, FwpX86Operand operand, guint8 mask)
{
    fwp_x86(code, 0xf6 | X86_8_BITS, 0, operand);
    put(code, mask, 1);
}

static void put_shift(FwpAssembler *code, FwpX86Opcode width, FwpX86Shift shift,
                      FwpX86Register name, guint amount)
{
    if (amount == 0)
        return;
    fwp_x86(code, 0xc1 | width, (guint)shift, fwp_x86_in(name));
    put(code, amount, 1);
}

void fwp_x86_shift(FwpAssembler *code, FwpX86Shift shift, FwpX86Register name, guint amount)
{
    put_shift(code, 0, shift, name, amount);
}

void fwp_x86_shift_64(FwpAssembler *code, FwpX86Shift shift, FwpX86Register name, guint amount)
{
    put_shift(code, X86_64_BITS, shift, name, amount);
}

void fwp_x86_shift_by_rcx(FwpAssembler *code, FwpX86Shift shift, FwpX86Register name)
{
    fwp_x86(code, 0xd3, (guint)shift, fwp_x86_in(name));
}

void fwp_x86_fuse(FwpAssembler *code, gboolean is_double, FwpX86Operand operand)
{
    put(code, is_double ? 0xf1e2c4 : 0x71e2c4, 3); /* VEX, which names XMM1 */
    fwp_x86(code, 0xb9, 0, operand);
}

void fwp_x86_load(FwpAssembler *code, FwpX86Register to, FwpX86Operand from)
{
    if (from.is_memory || from.base != to)
        fwp_x86(code, X86_LOAD, to, from);
}

void fwp_x86_store(FwpAssembler *code, FwpX86Operand to, FwpX86Register from)
{
    if (to.is_memory || to.base != from)
        fwp_x86(code, X86_STORE, from, to);
}

/* For the opcodes that hold their register in their low bits. */
static void put_short_form(FwpAssembler *code, FwpX86Opcode opcode, FwpX86Register name)
{
    put_opcode(code, opcode | (name & 7), 0, fwp_x86_in(name));
}

void fwp_x86_constant(FwpAssembler *code, FwpX86Operand to, guint32 value)
{
    if (to.is_memory)
        fwp_x86(code, 0xc7, 0, to);
    else
        put_short_form(code, 0xb8, to.base);
    put(code, value, 4);
}

void fwp_x86_pointer(FwpAssembler *code, FwpX86Register to, gconstpointer value)
{
    put_short_form(code, 0xb8 | X86_64_BITS, to);
    put(code, (guintptr)value, 8);
}

void fwp_x86_set_byte_if(FwpAssembler *code, FwpX86Condition condition, FwpX86Operand to)
{
    fwp_x86(code, 0x0f90 | condition | (to.is_memory ? 0 : X86_8_BITS), 0, to);
}

void fwp_x86_push(FwpAssembler *code, FwpX86Register name)
{
    put_short_form(code, 0x50, name);
}

void fwp_x86_pop(FwpAssembler *code, FwpX86Register name)
{
    put_short_form(code, 0x58, name);
}

static FwpX86Jump put_relative(FwpAssembler *code, FwpX86Opcode opcode)
{
    put_short_form(code, opcode, RAX);
    put(code, 0, 4);
    return code->size;
}

FwpX86Jump fwp_x86_jump(FwpAssembler *code, FwpX86Condition condition)
{
    return put_relative(code, condition == IF_ALWAYS ? 0xe9 : 0x0f80 | condition);
}

FwpX86Jump fwp_x86_call(FwpAssembler *code)
{
    return put_relative(code, 0xe8);
}

void fwp_x86_aim(FwpAssembler *code, FwpX86Jump jump, const guint8 *target)
{
    gint32 distance = (gint32)(target - (code->origin + jump));

    memcpy(code->bytes + jump - sizeof distance, &distance, sizeof distance);
}

void fwp_x86_aim_here(FwpAssembler *code, FwpX86Jump jump)
{
    fwp_x86_aim(code, jump, fwp_x86_here(code));
}

void fwp_x86_jump_to(FwpAssembler *code, FwpX86Condition condition, const guint8 *target)
{
    fwp_x86_aim(code, fwp_x86_jump(code, condition), target);
}

void fwp_x86_call_to(FwpAssembler *code, const guint8 *target)
{
    fwp_x86_aim(code, fwp_x86_call(code), target);
}

void fwp_x86_jump_through(FwpAssembler *code, FwpX86Operand operand)
{
    fwp_x86(code, 0xff, 4, operand);
}

void fwp_x86_call_through(FwpAssembler *code, FwpX86Operand operand)
{
    fwp_x86(code, 0xff, 2, operand);
}

void fwp_x86_return(FwpAssembler *code)
{
    put(code, 0xc3, 1);
}

void fwp_x86_align(FwpAssembler *code, guint boundary, guint ahead)
{
    while (((guintptr)fwp_x86_here(code) + ahead) % boundary != 0)
        put(code, 0xcc, 1);
}
