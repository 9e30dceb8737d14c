#include "store/track.h"

#define SIGN_BIT (G_GUINT64_CONSTANT(1) << 63)

/* Each mapping is its own inverse. */
static guint64 reorder(FwpEncoding encoding, guint64 bits)
{
    if (encoding == FWP_ENCODING_UNSIGNED)
        return bits ^ SIGN_BIT;
    if (encoding == FWP_ENCODING_FLOAT && bits & SIGN_BIT)
        return bits ^ ~SIGN_BIT;
    return bits;
}

gint64 fwp_reading_from_bits(FwpEncoding encoding, guint64 bits)
{
    return (gint64)reorder(encoding, bits);
}

guint64 fwp_reading_to_bits(FwpEncoding encoding, gint64 reading)
{
    return reorder(encoding, (guint64)reading);
}

double fwp_reading_to_double(FwpEncoding encoding, gint64 reading)
{
    union {
        guint64 bits;
        double real;
    } number = {fwp_reading_to_bits(encoding, reading)};

    if (encoding == FWP_ENCODING_FLOAT)
        return number.real;
    return encoding == FWP_ENCODING_SIGNED ? (double)reading : (double)number.bits;
}

const char *fwp_reading_label(const FwpTrackInfo *info, gint64 reading)
{
    GVariantIter labels;
    gint64 value = 0;
    const char *label = NULL;

    if (!info->labels)
        return NULL;
    g_variant_iter_init(&labels, info->labels);
    while (g_variant_iter_next(&labels, "{x&s}", &value, &label))
        if ((guint64)value == fwp_reading_to_bits(info->encoding, reading))
            return label;
    return NULL;
}
