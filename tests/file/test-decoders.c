/* The ITM, TPIU and SWO decoders, apart from any recording. */
#include "decode/swo.h"
#include "decode/tpiu.h"
#include "stream.h"

static const FwpSwoFraming bare = {FALSE};
static const FwpSwoFraming any_framing = {FWP_SWO_ANY, FWP_SWO_ANY, FWP_SWO_ANY};

static void describe(gpointer text, const FwpItmPacket *packets, gsize n_packets)
{
    static const char *const kinds[FWP_ITM_N_KINDS] = {
        "pc",    "sleep",   "hidden",    "exception", "port",     "data-pc",
        "match", "address", "read",      "write",     "counter",  "time",
        "low",   "high",    "extension", "sync",      "overflow", "damage",
    };

    for (gsize i = 0; i < n_packets; i++)
        g_string_append_printf(text, "%s:%u:%" G_GINT64_MODIFIER "x ", kinds[packets[i].kind],
                               packets[i].id, packets[i].value);
}

/* Feeds pieces of up to @most bytes, or with 0 all at once. */
static char *decode(const GByteArray *stream, FwpSwoFraming framing, int most)
{
    GString *text = g_string_new(NULL);
    g_autoptr(FwpSwoDecoder) decoder = fwp_swo_decoder_new(framing, describe, text);

    for (guint start = 0, size = 0; start < stream->len; start += size) {
        size = most ? (guint)g_test_rand_int_range(1, most + 1) : stream->len;
        size = MIN(size, stream->len - start);

        /* A copy of its own, so that a sanitizer sees any read past a piece. */
        g_autofree guint8 *piece = g_memdup2(stream->data + start, size);

        fwp_swo_decoder_feed(decoder, piece, size);
    }
    fwp_swo_decoder_finish(decoder);
    return g_strchomp(g_string_free(text, FALSE));
}

static GByteArray *parse_hex(const char *hex)
{
    GByteArray *stream = g_byte_array_new();

    for (char *end = NULL; *hex; hex = end) {
        guint8 byte = g_ascii_strtoull(hex, &end, 16);

        put(stream, byte);
    }
    return stream;
}

static void assert_decodes(FwpSwoFraming framing, const char *hex, const char *expected)
{
    g_autoptr(GByteArray) stream = parse_hex(hex);

    for (int most = 0; most < 4; most++) {
        g_autofree char *text = decode(stream, framing, most);

        g_assert_cmpstr(text, ==, expected);
    }
}

static void test_packets(void)
{
    static const char *const cases[][2] = {
        {"17 18 02 00 08", "pc:0:8000218"},
        {"15 00 15 FF", "sleep:0:0 hidden:0:ff"},
        {"0E 2C 10 0E 2C 21 0E 00 30", "exception:1:2c exception:2:12c exception:3:0"},
        {"01 41 0A 34 12 FB 78 56 34 12", "port:0:41 port:1:1234 port:31:12345678"},
        {"18 09 41 08 09 41", "extension:0:0 port:33:41 extension:0:0 port:1:41"},
        {"18 00 00 00 00 00 80 09 41", "extension:0:0 sync:0:0 port:1:41"},
        {"57 8C 02 00 08 9F DE AB 01 00", "data-pc:1:800028c write:1:1abde"},
        {"4E 10 10 B5 07 75 01", "address:0:1010 read:3:7 match:3:1"},
        {"05 20 1D 81", "counter:0:20 counter:3:81"},
        {"10 60 C0 BF B8 02 D0 05", "time:0:1 time:0:6 time:0:9c3f time:1:5"},
        {"C0 FF FF FF 7F", "time:0:fffffff"},
        {"94 05 94 FF FF FF 5F B4 81 80 80 80 80 01", "low:0:5 low:1:3ffffff high:0:800000001"},
        {"70 00 00 00 00 00 00 00 80", "overflow:0:0 sync:0:0"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_decodes(bare, cases[i][0], cases[i][1]);
}

static void test_damage(void)
{
    static const char *const cases[][2] = {
        /* Cut short at the end. */
        {"01 41 17 18 02", "port:0:41 damage:0:3"},
        /* Too few zeros to synchronise, and zeros that nothing ends. */
        {"00 00 80 01 41 00 00 00 00 00 00", "damage:0:3 port:0:41 damage:0:6"},
        /* A timestamp that never ends. */
        {"C0 80 80 80 80 80 80 17 18 02 00 08", "damage:0:7 pc:0:8000218"},
        /* An exception packet with no action. */
        {"0E 04 04 15 00", "damage:0:3 sleep:0:0"},
        /* Between two errors, only what has been seen before is believed. */
        {"01 41 04 01 42 21 43 04 21 44", "port:0:41 damage:0:3 port:0:42 damage:0:1 port:4:44"},
        /* Nor does a page that follows an error move the ports. */
        {"04 18 01 41", "damage:0:1 extension:0:0 port:0:41"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_decodes(bare, cases[i][0], cases[i][1]);
}

static void test_frames(void)
{
    /* Source 1 has 01 41 01 43 15 00 00. The 41 is in an even byte, and the 43 follows a
     * delayed change to source 2. */
    static const char *const spellings[] = {
        "03 01 40 01 05 43 AA BB 03 15 00 00 01 00 00 06",
        "FF FF FF 7F 03 01 40 01 FF 7F 05 43 AA BB 03 15 00 00 01 00 FF 7F 00 06 FF 7F",
        "12 34 56 FF FF FF 7F 03 01 40 01 05 43 AA BB 03 15 00 00 01 00 00 06 03 01",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++)
        assert_decodes((FwpSwoFraming){TRUE, 0, 1}, spellings[i],
                       "port:0:41 port:0:43 sleep:0:0 damage:0:1");
}

static void keep_source(gpointer data, guint id, const guint8 *bytes, gsize size)
{
    GByteArray **sources = data;

    g_assert_cmpuint(id, <, 4);
    g_byte_array_append(sources[id], bytes, size);
}

static void test_random_sources(void)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GByteArray *expected[4], *found[4];
    guint8 ids[20000];
    FwpTpiuDeframer deframer;

    for (int id = 0; id < 4; id++) {
        expected[id] = g_byte_array_new();
        found[id] = g_byte_array_new();
    }
    for (guint i = 0, id = 1; i < sizeof ids; i++) {
        guint8 byte = g_test_rand_bit() ? 0xFF : g_test_rand_int();

        if (g_test_rand_int_range(0, 20) == 0)
            id = g_test_rand_int_range(0, 4);
        ids[i] = id;
        put(bytes, byte);
        if (id)
            put(expected[id], byte);
    }

    g_autoptr(GByteArray) frames = frame_sources(bytes, ids);

    fwp_tpiu_init(&deframer, keep_source, found);
    for (guint start = 0; start < frames->len; start += 16) {
        if (g_test_rand_int_range(0, 8) == 0)
            fwp_tpiu_feed(&deframer, (const guint8[]){0xFF, 0xFF, 0xFF, 0x7F}, 4);
        fwp_tpiu_feed(&deframer, frames->data + start, 16);
    }
    g_assert_cmpuint(deframer.n_skipped, ==, 0);
    for (int id = 0; id < 4; id++) {
        g_assert_cmpmem(found[id]->data, found[id]->len, expected[id]->data, expected[id]->len);
        g_byte_array_unref(expected[id]);
        g_byte_array_unref(found[id]);
    }
}

static void spoil(GByteArray *stream)
{
    static const guint8 awkward[] = {0x00, 0x00, 0xFF, 0xFF, 0x7F, 0x80, 0xC0};

    for (int i = 0; i < 6; i++) {
        guint at = g_test_rand_int_range(0, (int)stream->len - 16);

        if (g_test_rand_bit()) {
            g_byte_array_remove_index(stream, at);
            continue;
        }
        for (int n = g_test_rand_int_range(1, 16); n > 0; n--)
            stream->data[at++] = awkward[g_test_rand_int_range(0, sizeof awkward)];
    }
}

static void test_any_split(void)
{
    for (int round = 0; round < 60; round++) {
        g_autoptr(GByteArray) packets = g_byte_array_new();
        FwpSwoFraming framing = {round % 2, 0, 1};

        put_workload(packets, 2000, 100);
        put_noise(packets, 300);
        put_workload(packets, 2000, 100);

        g_autoptr(GByteArray) stream =
            framing.is_framed ? frame_stream(packets, 1) : g_byte_array_ref(packets);

        spoil(stream);

        g_autofree char *whole = decode(stream, framing, 0);

        g_assert_nonnull(strstr(whole, "damage"));
        for (int most = 1; most < 2000; most *= 6) {
            g_autofree char *split = decode(stream, framing, most);

            g_assert_cmpstr(split, ==, whole);
        }
    }
}

static void test_survey_finds_frames(void)
{
    for (int cut = 0; cut < 48; cut++) {
        g_autoptr(GByteArray) packets = g_byte_array_new();
        int id = g_test_rand_int_range(1, FWP_TPIU_LAST_SOURCE + 1);

        put_workload(packets, 600, 100);

        g_autoptr(GByteArray) frames = frame_stream(packets, id);
        FwpSwoSurvey framed = fwp_swo_survey(frames->data + cut, frames->len - cut, any_framing);
        FwpSwoSurvey plain = fwp_swo_survey(packets->data + cut, packets->len - cut, any_framing);

        g_assert_cmpint(framed.score, >, 0);
        g_assert_true(framed.framing.is_framed);
        g_assert_cmpint(framed.framing.id, ==, id);
        g_assert_cmpint(framed.framing.offset, ==, (48 - cut) % 16);
        g_assert_cmpint(plain.score, >, 0);
        g_assert_false(plain.framing.is_framed);
        g_assert_cmpint(plain.timestamps, ==, FWP_ITM_LOCAL_TIMESTAMPS);
    }
}

static void test_survey_refuses_noise(void)
{
    for (int round = 0; round < 200; round++) {
        g_autoptr(GByteArray) noise = g_byte_array_new();

        put_noise(noise, 100 + 10 * round);
        g_assert_cmpint(fwp_swo_survey(noise->data, noise->len, any_framing).score, <=, 0);
    }
}

static void test_frames_slip(void)
{
    for (guint n_lost = 1; n_lost < 16; n_lost++) {
        g_autoptr(GByteArray) packets = g_byte_array_new();

        put_workload(packets, 12000, 100);

        g_autoptr(GByteArray) frames = frame_stream(packets, 1);

        g_byte_array_remove_range(frames, g_test_rand_int_range(2000, 3000), n_lost);

        g_autofree char *sound = decode(packets, bare, 0);
        g_autofree char *slipped = decode(frames, (FwpSwoFraming){TRUE, 0, 1}, 0);

        g_assert_nonnull(strstr(slipped, "damage"));
        g_assert_true(g_str_has_suffix(slipped, sound + strlen(sound) * 4 / 10));
    }
}

static void count_source_2(gpointer count, guint id, const guint8 *bytes, gsize size)
{
    *(gsize *)count += id == 2 ? size : 0;
}

/* The counts are Orbuculum's and sigrok's. */
static void test_real_frames(void)
{
    const char *path = sample_path("coresight/lpc1769/swo.tpiu.bin");
    g_autofree char *bytes = NULL;
    gsize size = 0, n_bytes = 0;
    FwpTpiuDeframer deframer;

    if (!path)
        return;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    fwp_tpiu_init(&deframer, count_source_2, &n_bytes);
    fwp_tpiu_align(&deframer, 5);
    fwp_tpiu_feed(&deframer, (const guint8 *)bytes, size);
    g_assert_cmpuint(deframer.n_frames, ==, 5961);
    g_assert_cmpuint(n_bytes, ==, 43664);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/itm/packets", test_packets);
    g_test_add_func("/itm/damage", test_damage);
    g_test_add_func("/tpiu/frames", test_frames);
    g_test_add_func("/tpiu/random-sources", test_random_sources);
    g_test_add_func("/tpiu/real", test_real_frames);
    g_test_add_func("/swo/any-split", test_any_split);
    g_test_add_func("/swo/frames-slip", test_frames_slip);
    g_test_add_func("/swo/survey-finds-frames", test_survey_finds_frames);
    g_test_add_func("/swo/survey-refuses-noise", test_survey_refuses_noise);
    return g_test_run();
}
