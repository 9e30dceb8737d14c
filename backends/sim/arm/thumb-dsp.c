/* The DSP extension, apart from its multiplications: lanes, saturation and packing. */
#include "sim/arm/thumb.h"

/* The form of a parallel addition is its op1 field, then bits 6 to 4. */
enum {
    SATURATES = 1 << 0,
    HALVES = 1 << 1,
    IS_UNSIGNED = 1 << 2,
    HAS_HALFWORDS = 3 << 3,
    EXCHANGES = 2 << 3,
    SUBTRACTS = 4 << 3,
};

static inline gint32 lane_of(guint32 value, guint shift, guint width, guint32 form)
{
    value <<= 32 - shift - width;
    return form & IS_UNSIGNED ? (gint32)(value >> (32 - width)) : (gint32)value >> (32 - width);
}

static inline guint32 by_lanes(guint32 n, guint32 m, guint32 form, guint width, gboolean wants_ge)
{
    gint32 mask = (1 << width) - 1, highest = form & IS_UNSIGNED ? mask : mask >> 1;
    guint32 result = 0;

    if (form & EXCHANGES)
        m = fwp_rotate_right(m, 16);
    for (guint shift = 0; shift < 32; shift += width) {
        gboolean subtracts = ((form & SUBTRACTS) != 0) != ((form & EXCHANGES) && shift == 0);
        gint32 x = lane_of(n, shift, width, form), y = lane_of(m, shift, width, form);
        gint32 lane = subtracts ? x - y : x + y;

        if (wants_ge)
            lane = ((form & IS_UNSIGNED) && !subtracts ? lane > mask : lane >= 0) ? mask : 0;
        else if (form & SATURATES)
            lane = CLAMP(lane, highest - mask, highest);
        else if (form & HALVES)
            lane >>= 1;
        result |= (guint32)(lane & mask) << shift;
    }
    return result;
}

static guint32 lane_results(guint32 n, guint32 m, guint32 form)
{
    return form & HAS_HALFWORDS ? by_lanes(n, m, form, 16, FALSE) : by_lanes(n, m, form, 8, FALSE);
}

static guint32 lane_flags(guint32 n, guint32 m, guint32 form)
{
    return form & HAS_HALFWORDS ? by_lanes(n, m, form, 16, TRUE) : by_lanes(n, m, form, 8, TRUE);
}

static void parallel(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint n = fwp_thumb_register(thumb, 16), m = fwp_thumb_register(thumb, 0);
    guint32 form = fwp_thumb_field(thumb, 22, 20) << 3 | fwp_thumb_field(thumb, 6, 4);

    thumb->is_undefined = (form & HAS_HALFWORDS) == HAS_HALFWORDS || (form & 3) == 3;
    fwp_emit_constant(builder, FWP_TEMP0, form);
    if (!(form & (SATURATES | HALVES)))
        fwp_emit_function(builder, lane_flags, FWP_ARM_GE, n, m)->c = FWP_TEMP0;
    fwp_emit_function(builder, lane_results, fwp_thumb_register(thumb, 8), n, m)->c = FWP_TEMP0;
}

static void sel(FwpThumb *thumb)
{
    guint m = fwp_thumb_register(thumb, 0);

    fwp_emit(thumb->builder, FWP_OP_XOR, FWP_TEMP0, fwp_thumb_register(thumb, 16), m);
    fwp_emit(thumb->builder, FWP_OP_AND, FWP_TEMP0, FWP_TEMP0, FWP_ARM_GE);
    fwp_emit(thumb->builder, FWP_OP_XOR, fwp_thumb_register(thumb, 8), FWP_TEMP0, m);
}

static guint32 saturated_sum(guint32 a, guint32 b, guint32 c)
{
    return CLAMP((gint64)(gint32)a + (gint32)b, G_MININT32, G_MAXINT32);
}

static guint32 saturated_difference(guint32 a, guint32 b, guint32 c)
{
    return CLAMP((gint64)(gint32)a - (gint32)b, G_MININT32, G_MAXINT32);
}

static void emit_saturating(FwpBuilder *builder, gboolean subtracts, guint d, guint a, guint b)
{
    fwp_emit(builder, subtracts ? FWP_OP_SUBTRACT : FWP_OP_ADD, FWP_TEMP0, a, b);
    fwp_emit_function(builder, subtracts ? saturated_difference : saturated_sum, d, a, b);
    fwp_thumb_note_saturation(builder, FWP_TEMP0, d);
}

static void qadd_qsub(FwpThumb *thumb)
{
    guint n = fwp_thumb_register(thumb, 16);
    gboolean doubles = fwp_thumb_bit(thumb, 4);

    if (doubles)
        emit_saturating(thumb->builder, FALSE, FWP_TEMP1, n, n);
    emit_saturating(thumb->builder, fwp_thumb_bit(thumb, 5), fwp_thumb_register(thumb, 8),
                    fwp_thumb_register(thumb, 0), doubles ? FWP_TEMP1 : n);
}

static void pkhbt_pkhtb(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint amount = fwp_thumb_shift_amount(thumb);
    gboolean keeps_top = fwp_thumb_bit(thumb, 5);
    guint32 kept = keeps_top ? 0xffff0000 : 0xffff;

    fwp_emit_immediate(builder, keeps_top ? FWP_OP_SHIFT_SIGNED : FWP_OP_SHIFT_LEFT, FWP_TEMP0,
                       fwp_thumb_register(thumb, 0), keeps_top && amount == 0 ? 31 : amount);
    fwp_emit_immediate(builder, FWP_OP_AND_I, FWP_TEMP0, FWP_TEMP0, ~kept);
    fwp_emit_immediate(builder, FWP_OP_AND_I, FWP_TEMP1, fwp_thumb_register(thumb, 16), kept);
    fwp_emit(builder, FWP_OP_OR, fwp_thumb_register(thumb, 8), FWP_TEMP0, FWP_TEMP1);
}

static guint32 add_absolute_differences(guint32 n, guint32 m, guint32 total)
{
    for (guint shift = 0; shift < 32; shift += 8)
        total += abs((guint8)(n >> shift) - (guint8)(m >> shift));
    return total;
}

static void usad8_usada8(FwpThumb *thumb)
{
    fwp_emit_function(thumb->builder, add_absolute_differences, fwp_thumb_register(thumb, 8),
                      fwp_thumb_register(thumb, 16), fwp_thumb_register(thumb, 0))
        ->c = fwp_thumb_addend(thumb, 12);
}

const FwpThumbEncoding fwp_thumb_dsp[] = {
    {"11111 010 1ooo nnnn  1111 dddd 0uhq mmmm", FWP_ARM_DSP, parallel},
    {"11111 010 1000 nnnn  1111 dddd 10sd mmmm", FWP_ARM_DSP, qadd_qsub},
    {"11111 010 1010 nnnn  1111 dddd 1000 mmmm", FWP_ARM_DSP, sel},
    {"11101 01 0110 0 nnnn  0 iii dddd ii t0 mmmm", FWP_ARM_DSP, pkhbt_pkhtb},
    {"11111 0110 111 nnnn  aaaa dddd 0000 mmmm", FWP_ARM_DSP, usad8_usada8},
    {0},
};
