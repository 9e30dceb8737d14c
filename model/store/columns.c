#include "store/columns.h"

#include <string.h>

#define MAX_COLUMNS 64

typedef struct {
    guint32 n_items, n_columns;
    guint8 widths[];
} Header;

static gsize header_size(guint n_columns)
{
    return sizeof(Header) + ((gsize)n_columns + 7) / 8 * 8;
}

static gsize column_size(guint n_items, guint width)
{
    return 8 + ((gsize)n_items * width + 63) / 64 * 8;
}

static inline guint64 load(const guint8 *member, guint size)
{
    guint32 narrow = 0;
    guint64 wide = 0;

    if (size == 4) {
        memcpy(&narrow, member, 4);
        return narrow;
    }
    memcpy(&wide, member, 8);
    return wide;
}

static inline void store(guint8 *member, guint size, guint64 value)
{
    if (size == 4)
        memcpy(member, &(guint32){(guint32)value}, 4);
    else
        memcpy(member, &value, 8);
}

/* Finds the base, and returns the bits that the offsets from it need. */
static guint measure_column(FwpField field, const guint8 *member, gsize stride, guint n_items,
                            guint64 *base)
{
    guint64 previous = load(member, field.size), spread = 0;

    *base = previous;
    if (field.rises) {
        for (guint i = 1; i < n_items; i++) {
            guint64 value = load(member + i * stride, field.size);

            spread |= value - previous;
            previous = value;
        }
    } else {
        gint64 min = (gint64)previous, max = min;

        for (guint i = 1; i < n_items; i++) {
            gint64 value = (gint64)load(member + i * stride, field.size);

            min = MIN(min, value);
            max = MAX(max, value);
        }
        *base = (guint64)min;
        spread = (guint64)max - (guint64)min;
    }
    return spread ? 64 - (guint)__builtin_clzll(spread) : 0;
}

static void pack_column(FwpField field, const guint8 *member, gsize stride, guint n_items,
                        guint width, guint64 *words)
{
    guint64 base = *words++, word = 0;
    guint used = 0;

    for (guint i = 0; i < n_items; i++) {
        guint64 value = load(member + i * stride, field.size);
        guint64 offset = value - base;

        if (field.rises)
            base = value;
        word |= offset << used;
        used += width;
        if (used >= 64) {
            *words++ = word;
            used -= 64;
            word = used ? offset >> (width - used) : 0;
        }
    }
    if (used)
        *words = word;
}

static guint8 *extend(GByteArray *out, gsize size)
{
    g_byte_array_set_size(out, out->len + size);
    return out->data + out->len - size;
}

void fwp_columns_pack(const FwpLayout *layout, const void *items, guint n_items, GByteArray *out)
{
    gsize start = out->len, size = header_size(layout->n_fields);

    *(Header *)memset(extend(out, size), 0, size) = (Header){n_items, layout->n_fields};
    for (guint column = 0; column < layout->n_fields; column++) {
        FwpField field = layout->fields[column];
        const guint8 *member = (const guint8 *)items + field.offset;
        guint64 base = 0;
        guint width = measure_column(field, member, layout->item_size, n_items, &base);
        guint64 *words = (guint64 *)extend(out, column_size(n_items, width));

        ((Header *)(out->data + start))->widths[column] = width;
        words[0] = base;
        if (width)
            pack_column(field, member, layout->item_size, n_items, width, words);
    }
}

guint fwp_columns_count(const guint8 *packed, gsize size)
{
    const Header *header = (const Header *)packed;

    if (size < sizeof(Header) || header->n_items > FWP_MAX_PACKED_ITEMS ||
        header->n_columns > MAX_COLUMNS || size < header_size(header->n_columns))
        return 0;

    gsize needed = header_size(header->n_columns);

    for (guint column = 0; column < header->n_columns; column++) {
        if (header->widths[column] > 64)
            return 0;
        needed += column_size(header->n_items, header->widths[column]);
    }
    return needed == size ? header->n_items : 0;
}

static void unpack_column(FwpField field, guint8 *member, gsize stride, guint n_items, guint width,
                          const guint64 *words)
{
    guint64 base = *words++, word = 0;
    guint left = 0;

    if (!width) {
        for (guint i = 0; i < n_items; i++)
            store(member + i * stride, field.size, base);
        return;
    }
    for (guint i = 0; i < n_items; i++) {
        guint64 offset = word;

        /* Shifts go in two steps, since a width may be all 64 bits. */
        if (left >= width) {
            word = word >> 1 >> (width - 1);
            left -= width;
        } else {
            offset |= *words << left;
            word = *words++ >> 1 >> (width - left - 1);
            left += 64 - width;
        }

        guint64 value = base + (offset & G_MAXUINT64 >> (64 - width));

        if (field.rises)
            base = value;
        store(member + i * stride, field.size, value);
    }
}

void fwp_columns_unpack(const FwpLayout *layout, const guint8 *packed, void *items)
{
    static const guint64 zero = 0;
    const Header *header = (const Header *)packed;
    const guint8 *at = packed + header_size(header->n_columns);

    for (guint column = 0; column < layout->n_fields; column++) {
        FwpField field = layout->fields[column];
        gboolean stored = column < header->n_columns;
        guint width = stored ? header->widths[column] : 0;

        unpack_column(field, (guint8 *)items + field.offset, layout->item_size, header->n_items,
                      width, stored ? (const guint64 *)at : &zero);
        if (stored)
            at += column_size(header->n_items, width);
    }
}
