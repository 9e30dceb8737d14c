/* Extensions, bit fields, reversals and saturation. */
#include "sim/arm/thumb.h"

static guint32 low_bits(guint width)
{
    return G_MAXUINT32 >> (32 - width);
}

static void emit_extract(FwpBuilder *builder, guint d, guint n, guint lowest, guint width,
                         gboolean is_unsigned)
{
    if (is_unsigned)
        fwp_emit(builder, FWP_OP_EXTRACT, d, n, lowest)->immediate = low_bits(width);
    else
        fwp_emit(builder, FWP_OP_EXTRACT_SIGNED, d, n, 32 - lowest - width)->immediate = 32 - width;
}

static void extend(FwpThumb *thumb)
{
    emit_extract(thumb->builder, fwp_thumb_low_register(thumb, 0), fwp_thumb_low_register(thumb, 3),
                 0, fwp_thumb_bit(thumb, 6) ? 8 : 16, fwp_thumb_bit(thumb, 7));
}

static guint rotated_source(FwpThumb *thumb)
{
    guint m = fwp_thumb_register(thumb, 0);
    guint rotation = 8 * fwp_thumb_field(thumb, 5, 4);

    if (rotation == 0)
        return m;
    fwp_emit_immediate(thumb->builder, FWP_OP_ROTATE, FWP_TEMP0, m, rotation);
    return FWP_TEMP0;
}

static void extend_wide(FwpThumb *thumb)
{
    guint d = fwp_thumb_register(thumb, 8), addend = fwp_thumb_addend(thumb, 16);

    emit_extract(thumb->builder, addend == FWP_ZERO ? d : FWP_TEMP0, rotated_source(thumb), 0,
                 fwp_thumb_bit(thumb, 22) ? 8 : 16, fwp_thumb_bit(thumb, 20));
    if (addend != FWP_ZERO)
        fwp_emit(thumb->builder, FWP_OP_ADD, d, addend, FWP_TEMP0);
}

static guint32 pack_halves(guint32 high, guint32 low)
{
    return high << 16 | (low & 0xffff);
}

static guint32 sxtab16(guint32 n, guint32 m, guint32 c)
{
    return pack_halves((n >> 16) + fwp_sign_extend(m >> 16, 8), n + fwp_sign_extend(m, 8));
}

static guint32 uxtab16(guint32 n, guint32 m, guint32 c)
{
    return pack_halves((n >> 16) + (guint8)(m >> 16), n + (guint8)m);
}

static void extend_two_bytes(FwpThumb *thumb)
{
    fwp_emit_function(thumb->builder, fwp_thumb_bit(thumb, 20) ? uxtab16 : sxtab16,
                      fwp_thumb_register(thumb, 8), fwp_thumb_addend(thumb, 16),
                      rotated_source(thumb));
}

static void sbfx_ubfx(FwpThumb *thumb)
{
    guint lowest = fwp_thumb_shift_amount(thumb), width = fwp_thumb_field(thumb, 4, 0) + 1;

    if (lowest + width > 32)
        fwp_thumb_undefined(thumb);
    else
        emit_extract(thumb->builder, fwp_thumb_register(thumb, 8), fwp_thumb_register(thumb, 16),
                     lowest, width, fwp_thumb_bit(thumb, 23));
}

static void bfi_bfc(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint d = fwp_thumb_register(thumb, 8), n = fwp_thumb_register(thumb, 16);
    guint lowest = fwp_thumb_shift_amount(thumb), highest = fwp_thumb_field(thumb, 4, 0);

    if (highest < lowest) {
        fwp_thumb_undefined(thumb);
        return;
    }

    guint32 mask = low_bits(highest - lowest + 1);
    if (n != FWP_ARM_PC)
        fwp_emit_immediate(builder, FWP_OP_AND_I, FWP_TEMP0, n, mask);
    fwp_emit_immediate(builder, FWP_OP_AND_I, d, d, ~(mask << lowest));
    if (n != FWP_ARM_PC)
        fwp_emit(builder, FWP_OP_ADD_SHIFTED, d, d, FWP_TEMP0)->immediate = lowest;
}

static guint32 rev(guint32 value, guint32 b, guint32 c)
{
    return GUINT32_SWAP_LE_BE(value);
}

static guint32 rev16(guint32 value, guint32 b, guint32 c)
{
    return fwp_rotate_right(GUINT32_SWAP_LE_BE(value), 16);
}

static guint32 revsh(guint32 value, guint32 b, guint32 c)
{
    return (gint32)GUINT32_SWAP_LE_BE(value) >> 16;
}

static guint32 rbit(guint32 value, guint32 b, guint32 c)
{
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    value = (value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f);
    return GUINT32_SWAP_LE_BE(value);
}

static const FwpFunctionOp reversals[] = {rev, rev16, rbit, revsh};

static void reverse(FwpThumb *thumb)
{
    fwp_emit_function(thumb->builder, reversals[fwp_thumb_field(thumb, 7, 6)],
                      fwp_thumb_low_register(thumb, 0), fwp_thumb_low_register(thumb, 3), FWP_ZERO);
}

static void reverse_wide(FwpThumb *thumb)
{
    fwp_emit_function(thumb->builder, reversals[fwp_thumb_field(thumb, 5, 4)],
                      fwp_thumb_register(thumb, 8), fwp_thumb_register(thumb, 0), FWP_ZERO);
}

static void clz(FwpThumb *thumb)
{
    fwp_emit(thumb->builder, FWP_OP_LEADING_ZEROS, fwp_thumb_register(thumb, 8),
             fwp_thumb_register(thumb, 0), 0);
}

static guint32 clamp(guint32 value, guint32 lowest, guint32 highest)
{
    return CLAMP((gint32)value, (gint32)lowest, (gint32)highest);
}

static guint32 saturation_flag(guint32 before, guint32 after, guint32 flag)
{
    return flag | (before != after);
}

void fwp_thumb_note_saturation(FwpBuilder *builder, guint before, guint after)
{
    fwp_emit_function(builder, saturation_flag, FWP_ARM_Q, before, after)->c = FWP_ARM_Q;
}

static guint32 clamp_halves(guint32 value, guint32 lowest, guint32 highest)
{
    return pack_halves(clamp((gint32)value >> 16, lowest, highest),
                       clamp(fwp_sign_extend(value, 16), lowest, highest));
}

/* A shift right by nothing stands for the forms that work on two halves. */
static void ssat_usat(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint d = fwp_thumb_register(thumb, 8), amount = fwp_thumb_shift_amount(thumb);
    gboolean shifts_right = fwp_thumb_bit(thumb, 21), has_halves = shifts_right && amount == 0;
    guint32 highest = (1U << fwp_thumb_field(thumb, 4, 0)) - 1;

    thumb->is_undefined = has_halves && !(thumb->core->features & FWP_ARM_DSP);
    fwp_emit_immediate(builder, shifts_right ? FWP_OP_SHIFT_SIGNED : FWP_OP_SHIFT_LEFT, FWP_TEMP0,
                       fwp_thumb_register(thumb, 16), amount);
    fwp_emit_constant(builder, FWP_TEMP1, fwp_thumb_bit(thumb, 23) ? 0 : ~highest);
    fwp_emit_constant(builder, FWP_TEMP2, highest);
    fwp_emit_function(builder, has_halves ? clamp_halves : clamp, d, FWP_TEMP0, FWP_TEMP1)->c =
        FWP_TEMP2;
    fwp_thumb_note_saturation(builder, FWP_TEMP0, d);
}

const FwpThumbEncoding fwp_thumb_bits[] = {
    {"1011 0010 u b mmm ddd", FWP_ARM_BASELINE, extend},
    {"1011 1010 0o mmm ddd", FWP_ARM_BASELINE, reverse},
    {"1011 1010 11 mmm ddd", FWP_ARM_BASELINE, reverse},
    {"11111 010 0b0u 1111  1111 dddd 10rr mmmm", FWP_ARM_MAINLINE, extend_wide},
    {"11111 010 0b0u nnnn  1111 dddd 10rr mmmm", FWP_ARM_DSP, extend_wide},
    {"11111 010 001u nnnn  1111 dddd 10rr mmmm", FWP_ARM_DSP, extend_two_bytes},
    {"11111 010 1001 mmmm  1111 dddd 10oo mmmm", FWP_ARM_MAINLINE, reverse_wide},
    {"11111 010 1011 mmmm  1111 dddd 1000 mmmm", FWP_ARM_MAINLINE, clz},
    {"11110 0 11 u100 nnnn  0 iii dddd ii0 wwwww", FWP_ARM_MAINLINE, sbfx_ubfx},
    {"11110 0 11 0110 nnnn  0 iii dddd ii0 hhhhh", FWP_ARM_MAINLINE, bfi_bfc},
    {"11110 0 11 u0s0 nnnn  0 iii dddd ii0 wwwww", FWP_ARM_MAINLINE, ssat_usat},
    {0},
};
