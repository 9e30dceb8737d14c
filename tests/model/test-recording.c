/* The recording file when it is cut, damaged, too new or cannot be written. */
#include "fixture.h"

#include "store/query.h"

#include <fcntl.h>
#include <unistd.h>

#define N_COMMITS 20
#define ROWS_PER_COMMIT 7

typedef struct {
    char *bytes;
    gsize size;
    gsize commit_ends[N_COMMITS];
} Written;

static void written_init(Written *written, gconstpointer data)
{
    g_autoptr(Fixture) fixture = fixture_new("00000100 00000020 T main\n");
    FwpSinkTrack *track = fwp_sink_add_track(
        fixture->sink, &(FwpTrackInfo){FWP_TRACK_EXECUTION, .unit = FWP_UNIT_SAMPLES});

    for (guint i = 0; i < N_COMMITS * ROWS_PER_COMMIT; i++) {
        FwpKey site =
            fwp_sink_site(fixture->sink, &(FwpSite){FWP_SITE_SAMPLE, .address = 0x100 + i % 32});

        fwp_sink_append(track, (FwpRow){i, 0, site, 1, 1});
        if ((i + 1) % ROWS_PER_COMMIT == 0) {
            g_assert_true(fwp_sink_commit(fixture->sink, NULL));
            written->commit_ends[i / ROWS_PER_COMMIT] = lseek(fixture->fd, 0, SEEK_CUR);
        }
    }
    g_assert_true(fwp_sink_finish(fixture->sink, NULL));
    g_assert_true(g_file_get_contents(fixture->path, &written->bytes, &written->size, NULL));
}

static void written_clear(Written *written, gconstpointer data)
{
    g_free(written->bytes);
}

/* The samples in main, or -1 with @error set. */
static gint64 count_samples(const char *path, gboolean *is_finished, GError **error)
{
    g_autoptr(FwpRecording) recording = fwp_recording_open(path, error);
    g_autoptr(FwpSnapshot) snapshot = recording ? fwp_recording_read(recording, error) : NULL;
    g_autoptr(FwpTable) table = snapshot ? fwp_table_build(fwp_table_type_find("functions", NULL),
                                                           snapshot, &FWP_FILTER_ALL, error)
                                         : NULL;

    if (!table)
        return -1;
    *is_finished = fwp_snapshot_is_finished(snapshot);
    g_assert_cmpuint(fwp_table_n_rows(table), ==, 1);
    g_assert_cmpstr(fwp_table_cell(table, 0, 0)->text, ==, "main");
    return fwp_table_cell(table, 0, fwp_table_find_column(table, "self"))->integer;
}

static void test_cut_at_every_byte(Written *written, gconstpointer data)
{
    const char *path = scratch_file("cut.fwprof", written->bytes, (gssize)written->size);
    guint n_commits = N_COMMITS;

    for (gsize size = written->size; size-- > 0;) {
        g_autoptr(GError) error = NULL;
        gboolean is_finished = FALSE;

        g_assert_cmpint(truncate(path, (off_t)size), ==, 0);
        if (n_commits && size < written->commit_ends[n_commits - 1])
            n_commits--;
        g_assert_cmpint(count_samples(path, &is_finished, &error), ==,
                        n_commits ? (gint64)n_commits * ROWS_PER_COMMIT : -1);
        g_assert_true((error != NULL) == (n_commits == 0));
        g_assert_true(!is_finished || size > written->commit_ends[N_COMMITS - 1]);
    }
}

static void test_flipped_bits_are_never_misread(Written *written, gconstpointer data)
{
    const char *path = scratch_file("flipped.fwprof", written->bytes, (gssize)written->size);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    guint n_refused = 0;

    for (gsize at = 0; at < written->size; at++) {
        g_autoptr(GError) error = NULL;
        gboolean is_finished = FALSE;
        char flipped = (char)(written->bytes[at] ^ 1 << g_test_rand_int_range(0, 8));

        g_assert_cmpint(pwrite(fd, &flipped, 1, (off_t)at), ==, 1);

        gint64 n_samples = count_samples(path, &is_finished, &error);

        if (error)
            n_refused++;
        else
            g_assert_cmpint(n_samples, ==, N_COMMITS * ROWS_PER_COMMIT);
        g_assert_cmpint(pwrite(fd, written->bytes + at, 1, (off_t)at), ==, 1);
    }
    g_assert_cmpuint(n_refused, >, written->size / 2);
    close(fd);
}

static void test_newer_version(Written *written, gconstpointer data)
{
    g_autoptr(GError) error = NULL;

    written->bytes[8] = 99;
    g_assert_null(fwp_recording_open(
        scratch_file("new.fwprof", written->bytes, (gssize)written->size), &error));
    g_assert_nonnull(strstr(error->message, "version 99, from a newer fwprof"));
}

static void test_full_disk(void)
{
    int fd = open("/dev/full", O_WRONLY | O_CLOEXEC);
    FwpSink *sink = fwp_sink_new(fd);
    g_autoptr(GError) error = NULL;

    g_assert_false(fwp_sink_commit(sink, &error));
    g_assert_nonnull(strstr(error->message, g_strerror(ENOSPC)));
    g_assert_false(fwp_sink_advance(sink, 1));
    fwp_sink_free(sink);
    close(fd);
}

static void test_snapshots_do_not_change(void)
{
    g_autoptr(Fixture) fixture = fixture_new(NULL);
    FwpKey thread = fwp_sink_add_thread(fixture->sink, FWP_THREAD_TASK, 7, "0x20000100");

    g_assert_true(fwp_sink_commit(fixture->sink, NULL));

    g_autoptr(FwpRecording) recording = fwp_recording_open(fixture->path, NULL);
    g_autoptr(FwpSnapshot) before = fwp_recording_read(recording, NULL);

    fwp_sink_rename_thread(fixture->sink, thread, FWP_THREAD_IDLE, "idle");
    g_assert_true(fwp_sink_commit(fixture->sink, NULL));

    g_autoptr(FwpSnapshot) after = fwp_recording_read(recording, NULL);

    g_assert_cmpstr(fwp_snapshot_thread_name(before, thread), ==, "0x20000100");
    g_assert_cmpstr(fwp_snapshot_thread_name(after, thread), ==, "idle");
    g_assert_cmpint(fwp_snapshot_thread(after, thread)->number, ==, 7);
}

static void test_many_keys(void)
{
    const guint n_keys = 20000;
    g_autoptr(Fixture) fixture = fixture_new(NULL);

    for (guint key = 1; key <= n_keys; key++) {
        g_autofree char *text = g_strdup_printf("line %u", key);
        FwpSite site = {FWP_SITE_SAMPLE, .address = G_MAXUINT64 / key};

        g_assert_cmpuint(fwp_sink_add_text(fixture->sink, text, strlen(text)), ==, key);
        g_assert_cmpuint(fwp_sink_site(fixture->sink, &site), ==, key);
        g_assert_cmpuint(fwp_sink_site(fixture->sink, &site), ==, key);
    }

    g_autoptr(FwpSnapshot) snapshot = fixture_finish(fixture);

    for (guint key = 1; key <= n_keys; key++) {
        g_autofree char *text = g_strdup_printf("line %u", key);

        g_assert_cmpstr(fwp_snapshot_string(snapshot, key), ==, text);
        g_assert_cmphex(fwp_snapshot_site(snapshot, key)->address, ==, G_MAXUINT64 / key);
    }
    g_assert_cmpstr(fwp_snapshot_string(snapshot, n_keys + 1), ==, "");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add("/recording/cut", Written, NULL, written_init, test_cut_at_every_byte,
               written_clear);
    g_test_add("/recording/flipped", Written, NULL, written_init,
               test_flipped_bits_are_never_misread, written_clear);
    g_test_add("/recording/newer", Written, NULL, written_init, test_newer_version, written_clear);
    g_test_add_func("/recording/full-disk", test_full_disk);
    g_test_add_func("/recording/immutable", test_snapshots_do_not_change);
    g_test_add_func("/recording/many-keys", test_many_keys);
    return g_test_run();
}
