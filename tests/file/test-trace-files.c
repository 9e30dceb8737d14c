/* What holds for every format: recognition, refusals, gzip, progress and stopping. */
#include "file/file.h"
#include "recorder.h"
#include "stream.h"

static void assert_bytes_refused(const void *bytes, gssize size, const char *words)
{
    assert_refuses(run_fwprof("report", scratch_file("input", bytes, size)), 1, words);
}

static void test_refusals(void)
{
    g_autoptr(GByteArray) noise = g_byte_array_new();
    guint8 flat[5000] = {0};

    put_noise(noise, 200000);
    assert_refuses(run_fwprof("report", scratch_path("absent")), 1, "absent");
    assert_refuses(run_fwprof("report", scratch_path("home")), 1, "folder");
    assert_refuses(run_fwprof("report", scratch_path("home"), "--input-format", "itm"), 1,
                   "folder");
    assert_refuses(run_fwprof("report", built_path("data/demo/motor.elf")), 1, "record sim --elf");
    assert_refuses(run_fwprof("report", source_path("LICENSE")), 1, "is text");
    assert_bytes_refused("", 0, "empty");
    assert_bytes_refused("abab\n", -1, "is text");
    assert_bytes_refused("\xFF\xFEh\0e\0l\0l\0o\0 \0t\0h\0e\0r\0e\0\n\0", 26, "known format");
    assert_bytes_refused("\x89PNG\r\n\x1A\n", -1, "image");
    assert_bytes_refused("PK\3\4\x14", -1, "archive");
    assert_bytes_refused("\x1F\x8B\x08", -1, "gzip");
    assert_bytes_refused(noise->data, noise->len, "known format");
    assert_bytes_refused(flat, sizeof flat, "zeros");
    for (int byte = 0x01; byte <= 0xFF; byte += 0x7F) {
        memset(flat, byte, sizeof flat);
        assert_bytes_refused(flat, sizeof flat, "known format");
    }
}

static void test_short_captures(void)
{
    assert_succeeds(run_fwprof("report", scratch_file("one", "\x17\x18\x02\x00\x08", 5)));
    assert_succeeds(run_fwprof("report", scratch_file("port-0", "\1H\1i", -1)));
    assert_succeeds(run_fwprof("report", scratch_file("port-1", "\tH\ti\t\n", -1)));
}

static void test_chosen_format(void)
{
    g_autoptr(GByteArray) stream = g_byte_array_new();

    g_byte_array_set_size(stream, 100000);
    memset(stream->data, 0, stream->len);
    put_sample(stream, 0x08000010);

    const char *path = save_stream("late", stream);
    g_autoptr(Csv) functions = report_csv(path, "--input-format", "itm");

    g_assert_cmpint(csv_sum(functions, "self"), ==, 1);
    assert_refuses(run_fwprof("report", path, "--input-format", "wav"), 2, "itm");
}

static void put_gzip_member(GByteArray *packed, const guint8 *bytes, gsize size)
{
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
    gsize start = packed->len, n_read = 0, n_written = 0;

    g_byte_array_set_size(packed, start + 2 * size);
    g_assert_cmpint(g_converter_convert(G_CONVERTER(gzip), bytes, size, packed->data + start,
                                        2 * size, G_CONVERTER_INPUT_AT_END, &n_read, &n_written,
                                        NULL),
                    ==, G_CONVERTER_FINISHED);
    g_byte_array_set_size(packed, start + n_written);
}

static void test_gzip(void)
{
    g_autoptr(GByteArray) stream = g_byte_array_new();
    g_autoptr(GByteArray) packed = g_byte_array_new();
    gint64 n_samples = put_workload(stream, 500000, 100);

    put_gzip_member(packed, stream->data, 1001);
    put_gzip_member(packed, stream->data + 1001, stream->len - 1001);

    g_autoptr(Csv) whole = report_csv(save_stream("whole", packed));

    g_assert_cmpint(csv_sum(whole, "self"), ==, n_samples);

    const char *cut_path = scratch_file("cut", packed->data, packed->len / 2);
    g_autoptr(Outcome) outcome = run_fwprof("report", cut_path);
    g_autoptr(Csv) cut = report_csv(cut_path);

    g_assert_nonnull(strstr(outcome->err, "cut short"));
    g_assert_cmpfloat_with_epsilon((double)csv_sum(cut, "self") / (double)n_samples, 0.5, 0.05);
}

typedef struct {
    GCancellable *cancellable;
    double fraction;
    guint n_reports, n_warnings;
} Watcher;

static void stop_halfway(gpointer data, double fraction)
{
    Watcher *watcher = data;

    g_assert_cmpfloat(fraction, >=, watcher->fraction);
    watcher->fraction = fraction;
    watcher->n_reports++;
    if (fraction >= 0.5)
        g_cancellable_cancel(watcher->cancellable);
}

static void count_warning(gpointer data, const char *message)
{
    ((Watcher *)data)->n_warnings++;
}

static void test_stop(void)
{
    g_autoptr(GByteArray) stream = g_byte_array_new();
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(FwpOptions) options = fwp_options_new();
    g_autoptr(GError) error = NULL;
    gint64 n_samples = put_workload(stream, 2000000, 100);
    const char *output = scratch_path("stopped.fwprof");
    Watcher watcher = {cancellable};
    FwpObserver observer = {.progress = stop_halfway, .warning = count_warning, .data = &watcher};

    fwp_options_add(options, &fwp_option_input, save_stream("long", stream), NULL);

    g_autoptr(FwpRecorder) recorder = fwp_recorder_new(&fwp_file_backend, options, output, &error);

    g_assert_no_error(error);
    g_assert_true(fwp_recorder_run(recorder, &observer, cancellable, &error));
    g_assert_cmpuint(watcher.n_reports, >, 5);
    g_assert_cmpuint(watcher.n_warnings, ==, 1);

    g_autoptr(Csv) kept = report_csv(output);

    g_assert_cmpfloat_with_epsilon((double)csv_sum(kept, "self") / (double)n_samples, 0.5, 0.05);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/trace-files/refusals", test_refusals);
    g_test_add_func("/trace-files/short-captures", test_short_captures);
    g_test_add_func("/trace-files/chosen-format", test_chosen_format);
    g_test_add_func("/trace-files/gzip", test_gzip);
    g_test_add_func("/trace-files/stop", test_stop);
    return g_test_run();
}
