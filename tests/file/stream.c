#include "stream.h"

static void put_source(GByteArray *stream, guint header, guint size, guint32 value)
{
    put(stream, header | MIN(size, 3), value, value >> 8, value >> 16, value >> 24);
    g_byte_array_set_size(stream, stream->len - (4 - size));
}

void put_port(GByteArray *stream, guint port, guint size, guint32 value)
{
    put_source(stream, port << 3, size, value);
}

void put_text(GByteArray *stream, guint port, const char *text)
{
    for (; *text; text++)
        put_port(stream, port, 1, (guint8)*text);
}

void put_sample(GByteArray *stream, guint32 address)
{
    put_source(stream, 0x14, 4, address);
}

void put_enter(GByteArray *stream, guint exception)
{
    put_source(stream, 0x0C, 2, 0x1000 | exception);
}

void put_exit(GByteArray *stream, guint exception)
{
    put_source(stream, 0x0C, 2, 0x2000 | exception);
}

void put_return(GByteArray *stream, guint exception)
{
    put_source(stream, 0x0C, 2, 0x3000 | exception);
}

void put_data_pc(GByteArray *stream, guint comparator, guint32 address)
{
    put_source(stream, 0x44 | comparator << 4, 4, address);
}

void put_data_write(GByteArray *stream, guint comparator, guint size, guint32 value)
{
    put_source(stream, 0x8C | comparator << 4, size, value);
}

void put_time(GByteArray *stream, guint32 ticks)
{
    if (ticks >= 1 && ticks <= 6) {
        put(stream, ticks << 4);
        return;
    }
    put(stream, 0xC0);
    for (; ticks >= 0x80; ticks >>= 7)
        put(stream, ticks | 0x80);
    put(stream, ticks);
}

void put_noise(GByteArray *stream, gsize size)
{
    while (size--)
        put(stream, g_test_rand_int());
}

/* Low addresses are the hotter. */
static gint64 put_samples(GByteArray *stream, int most, guint first, guint n_addresses)
{
    int n_samples = g_test_rand_int_range(0, most + 1);

    for (int i = 0; i < n_samples; i++) {
        double place = g_test_rand_double();

        put_sample(stream,
                   WORKLOAD_BASE + 2 * (first + (guint)(place * place * place * n_addresses)));
        put_time(stream, g_test_rand_int_range(1000, 1050));
    }
    return n_samples;
}

static gint64 put_handler(GByteArray *stream, guint number, guint below, guint n_addresses)
{
    put_enter(stream, number);
    put_time(stream, g_test_rand_int_range(1, 900));

    guint share = n_addresses / 16;
    gint64 n_samples = put_samples(stream, 2, number % 16 * share, share);

    if (!below && g_test_rand_int_range(0, 4) == 0)
        n_samples += put_handler(stream, g_test_rand_int_range(50, 54), number, n_addresses);
    put_exit(stream, number);
    put_time(stream, g_test_rand_int_range(20, 900));
    put_return(stream, below);
    put_time(stream, 6);
    return n_samples;
}

gint64 put_workload(GByteArray *stream, gsize size, guint n_addresses)
{
    gsize end = stream->len + size;
    gint64 n_samples = 0;

    while (stream->len < end) {
        n_samples += put_samples(stream, 20, 0, n_addresses);
        n_samples += put_handler(stream, g_test_rand_int_range(14, 20), 0, n_addresses);
    }
    return n_samples;
}

GByteArray *frame_sources(const GByteArray *bytes, const guint8 *ids)
{
    GByteArray *frames = g_byte_array_new();
    guint current = G_MAXUINT;

#define ID_AT(index) ((index) < bytes->len ? ids[index] : 0U)
#define TAKE() (next < bytes->len ? bytes->data[next++] : 0)
    for (guint next = 0; next < bytes->len;) {
        guint8 frame[16] = {0};

        for (guint i = 0; i < 16; i += 2) {
            gboolean is_last = i == 14;
            gboolean flag = FALSE;

            if (ID_AT(next) != current) {
                current = ID_AT(next);
                frame[i] = current << 1 | 1;
            } else if (!is_last && ID_AT(next + 1) != current) {
                current = ID_AT(next + 1);
                frame[i] = current << 1 | 1;
                flag = TRUE;
            } else {
                frame[i] = TAKE();
                flag = frame[i] & 1;
                frame[i] &= 0xFE;
            }
            if (!is_last)
                frame[i + 1] = TAKE();
            frame[15] |= flag << i / 2;
        }
        g_byte_array_append(frames, frame, sizeof frame);
    }
    return frames;
}

GByteArray *frame_stream(const GByteArray *stream, guint id)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GByteArray) ids = g_byte_array_new();

    for (guint start = 0, size = 0; start < stream->len; start += size) {
        guint n_padding = g_test_rand_int_range(1, 8);

        size = g_test_rand_int_range(1, 120);
        size = MIN(size, stream->len - start);
        g_byte_array_append(bytes, stream->data + start, size);
        g_byte_array_append(bytes, (const guint8[8]){0}, n_padding);
        g_byte_array_set_size(ids, bytes->len);
        memset(ids->data + ids->len - n_padding - size, (int)id, size);
        memset(ids->data + ids->len - n_padding, 0, n_padding);
    }
    return frame_sources(bytes, ids->data);
}

const char *save_stream(const char *name, const GByteArray *stream)
{
    return scratch_file(name, stream->len ? (const char *)stream->data : "", stream->len);
}
