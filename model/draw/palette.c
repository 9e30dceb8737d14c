#include "draw/palette.h"

#define GREY 0x9a9ca3

/* Their number is prime, so that aligned addresses reach them all. */
static const guint32 series[] = {
    0x3f83d6, 0xf0a03c, 0x2fa58d, 0xd9628a, 0x86c5ee, 0xd4622b, 0x8d6fd1, 0xd9c64f,
    0x2a7f9e, 0xf2a3a0, 0x6aa84f, 0xb04f9f, 0xb7d174, 0xb07d48, 0x6470c4, 0x5aa0e8,
    0xe8845f, 0xc4a7e7, 0x4db6d0, 0xc44e52, 0xe39ad0, 0x3e8e5a, 0xc79a1e, 0x7fd3bd,
    0xa85a78, 0x9ad19a, 0x7a5cb8, 0xf3c583, 0x1f9aa8, 0xe06c75, 0x9aa6ec, 0x8a9a35,
    0xcf74c2, 0x4c6fa5, 0xdba06b, 0x52c08c, 0xb5603c,
};

static FwpColor from_hex(guint32 hex)
{
    return (FwpColor){(hex >> 16) / 255.0F, (hex >> 8 & 0xff) / 255.0F, (hex & 0xff) / 255.0F, 1};
}

FwpColor fwp_palette_series(guint64 number)
{
    return from_hex(series[number % G_N_ELEMENTS(series)]);
}

FwpColor fwp_palette_line(guint number)
{
    static const guint8 strong[] = {0, 5, 2, 6, 3, 8, 22, 11, 10, 19, 14};

    return fwp_palette_series(strong[number % G_N_ELEMENTS(strong)]);
}

FwpColor fwp_palette_function(FwpFunctionId function)
{
    if (!function || fwp_function_id_is_state(function))
        return from_hex(GREY);
    return fwp_palette_series(function);
}

FwpColor fwp_palette_thread(const FwpSnapshot *snapshot, FwpKey thread)
{
    if (!thread || fwp_snapshot_thread(snapshot, thread)->kind == FWP_THREAD_IDLE)
        return from_hex(GREY);
    return fwp_palette_line(thread - 1);
}

FwpColor fwp_palette_warning(void)
{
    return from_hex(0xe0443e);
}

gboolean fwp_color_equal(FwpColor a, FwpColor b)
{
    return a.red == b.red && a.green == b.green && a.blue == b.blue && a.alpha == b.alpha;
}

FwpColor fwp_color_fade(FwpColor color, double opacity)
{
    color.alpha *= opacity;
    return color;
}

FwpColor fwp_color_over(FwpColor color, FwpColor background)
{
    float rest = 1 - color.alpha;

    return (FwpColor){color.red * color.alpha + background.red * rest,
                      color.green * color.alpha + background.green * rest,
                      color.blue * color.alpha + background.blue * rest, 1};
}

FwpColor fwp_color_text_on(FwpColor background)
{
    double luminance = 0.2126 * background.red * background.red +
                       0.7152 * background.green * background.green +
                       0.0722 * background.blue * background.blue;

    return luminance > 0.27 ? (FwpColor){0, 0, 0, 0.87F} : (FwpColor){1, 1, 1, 1};
}
