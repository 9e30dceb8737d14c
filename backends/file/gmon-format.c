/* gprof's gmon.out. Pointers (P) and byte order are the target's, and nothing declares them.
 *
 * Tagged: "gmon", version:4, spare:12, then records in any order, each after a tag byte:
 *   0 histogram  low:P, high:P, bins:4, rate:4, unit:16, then a count:2 for each bin
 *   1 arc        call site:P, callee:P, count:4
 *   2 blocks     n:4, then n times address:P, count:P
 * BSD: low:P, high:P, size:4 of header and bins; since 4.4BSD, version:4, rate:4, spare:12; then
 * the bins; then arcs of call site:P, callee:P, count:P to the end. */
#include "base/error.h"
#include "file/sample-format.h"
#include "file/samples.h"

#include <glib/gi18n.h>

#define TAGGED_HEADER_SIZE 20
#define BSD_VERSION 0x51879
#define BIN_SIZE 2

enum {
    TAG_HISTOGRAM,
    TAG_ARC,
    TAG_BLOCKS,
};

typedef struct {
    FwpSniff certainty;
    gboolean is_tagged, is_big_endian;
    guint pointer_size, header_size;
} Layout;

typedef struct {
    guint64 low, high;
    guint32 n_bins, rate;
} Histogram;

typedef struct {
    FwpRun *run;
    Layout layout;
    FwpSamples *samples;
    FwpSinkTrack *arcs;
    GByteArray *pending;
    Histogram histogram;
    guint32 next_bin;
    guint64 n_to_pass, n_damaged;
} Reader;

static guint64 take(const Layout *layout, const guint8 **at, guint size)
{
    *at += size;
    return fwp_read_unsigned(*at - size, size, layout->is_big_endian);
}

/* In a BSD header, the size stands where the number of bins does, and the version for the rate. */
static Histogram parse_histogram(const Layout *layout, const guint8 *at)
{
    Histogram histogram;

    histogram.low = take(layout, &at, layout->pointer_size);
    histogram.high = take(layout, &at, layout->pointer_size);
    histogram.n_bins = take(layout, &at, 4);
    histogram.rate = take(layout, &at, 4);
    return histogram;
}

static gboolean is_sound(const Histogram *histogram)
{
    guint64 size = histogram->high - histogram->low;

    return histogram->low < histogram->high && histogram->n_bins && histogram->n_bins <= size &&
           size / histogram->n_bins < G_MAXINT32;
}

/* With its tag, and without what repeats after it. */
static gsize record_size(const Layout *layout, guint tag)
{
    return 1 + 4 + (tag == TAG_BLOCKS ? 0 : 2 * layout->pointer_size) +
           (tag == TAG_HISTOGRAM ? 4 + 16 : 0);
}

/* The wrong pointer size soon meets a bad tag or a senseless histogram. */
static gboolean records_fit(const Layout *layout, const FwpTraceFile *file)
{
    gsize at = TAGGED_HEADER_SIZE;

    while (at < file->head_size && file->head[at] == TAG_ARC)
        at += record_size(layout, TAG_ARC);
    if (at + record_size(layout, TAG_HISTOGRAM) > file->head_size)
        return at == file->head_size || file->head_size == FWP_TRACE_HEAD_SIZE;

    Histogram histogram = parse_histogram(layout, file->head + at + 1);

    return file->head[at] == TAG_BLOCKS ||
           (file->head[at] == TAG_HISTOGRAM && is_sound(&histogram));
}

static Histogram parse_bsd_header(Layout *layout, const guint8 *head)
{
    Histogram histogram = parse_histogram(layout, head);
    gboolean has_version = histogram.rate == BSD_VERSION;
    const guint8 *rate = head + (gsize)2 * layout->pointer_size + 8;

    layout->header_size = 2 * layout->pointer_size + (has_version ? 24 : 4);
    layout->certainty = has_version ? FWP_SNIFF_CERTAIN : FWP_SNIFF_MAYBE;
    histogram.n_bins =
        (MAX(histogram.n_bins, layout->header_size) - layout->header_size) / BIN_SIZE;
    histogram.rate = has_version ? take(layout, &rate, 4) : 0;
    return histogram;
}

static gboolean fits(Layout *layout, const FwpTraceFile *file)
{
    if (layout->is_tagged)
        return fwp_read_unsigned(file->head + 4, 4, layout->is_big_endian) == 1 &&
               records_fit(layout, file);
    if (file->head_size < 2 * layout->pointer_size + 12)
        return FALSE;

    Histogram histogram = parse_bsd_header(layout, file->head);
    gint64 arcs_size = file->size - layout->header_size - (gint64)histogram.n_bins * BIN_SIZE;

    /* The oldest form shows only in sizes that add up. */
    return is_sound(&histogram) &&
           (layout->certainty == FWP_SNIFF_CERTAIN ||
            (arcs_size >= 0 && arcs_size % (3L * layout->pointer_size) == 0 &&
             (histogram.high - histogram.low) / histogram.n_bins <= 256));
}

static gboolean has_magic(const FwpTraceFile *file)
{
    return file->head_size >= TAGGED_HEADER_SIZE && memcmp(file->head, "gmon", 4) == 0 &&
           file->head[5] == 0;
}

static Layout find_layout(const FwpTraceFile *file, guint likely_size)
{
    for (guint i = 0; i < 4; i++) {
        Layout layout = {FWP_SNIFF_CERTAIN, has_magic(file), i % 2,
                         (i < 2) == (likely_size == 8) ? 8 : 4, TAGGED_HEADER_SIZE};

        if (fits(&layout, file))
            return layout;
    }
    return (Layout){FWP_SNIFF_NO};
}

static FwpSniff sniff(const FwpTraceFile *file, const FwpOptions *options)
{
    return has_magic(file) ? FWP_SNIFF_CERTAIN : find_layout(file, 4).certainty;
}

/* Bins need not be a whole number of bytes wide. gprof rounds their edges down to two bytes. */
static guint64 find_edge(const Histogram *histogram, guint64 bin)
{
    guint64 size = histogram->high - histogram->low;
    guint64 grain = size / 2 >= histogram->n_bins ? 2 : 1, n_grains = size / grain;

    return (histogram->low / grain + n_grains / histogram->n_bins * bin +
            n_grains % histogram->n_bins * bin / histogram->n_bins) *
           grain;
}

static gsize read_bins(Reader *reader, const guint8 *bytes, gsize size)
{
    const Histogram *histogram = &reader->histogram;
    gsize n_bins = MIN(size / BIN_SIZE, histogram->n_bins - reader->next_bin);

    for (gsize i = 0; i < n_bins; i++, reader->next_bin++) {
        guint32 count = take(&reader->layout, &bytes, BIN_SIZE);

        if (count) {
            guint64 start = find_edge(histogram, reader->next_bin);

            fwp_samples_add_bucket(reader->samples, start,
                                   find_edge(histogram, reader->next_bin + 1) - start, count,
                                   G_MAXUINT16);
        }
    }
    return n_bins * BIN_SIZE;
}

static void start_histogram(Reader *reader, Histogram histogram)
{
    if (!reader->histogram.n_bins && histogram.rate > 1)
        fwp_sink_set_count(reader->run->sink, "declared_rate_hz", histogram.rate);
    reader->histogram = histogram;
    reader->next_bin = 0;
}

static void read_arc(Reader *reader, const guint8 *at)
{
    const Layout *layout = &reader->layout;
    FwpSink *sink = reader->run->sink;
    FwpFrame arc = {.parent = fwp_sink_frame(sink, &(FwpFrame){0})};

    arc.call_site = take(layout, &at, layout->pointer_size);
    arc.address = take(layout, &at, layout->pointer_size);

    guint64 count = take(layout, &at, layout->is_tagged ? 4 : layout->pointer_size);

    if (!reader->arcs)
        reader->arcs = fwp_sink_add_track(sink, &(FwpTrackInfo){.kind = FWP_TRACK_ARCS});
    fwp_sink_append(reader->arcs, (FwpRow){.key = fwp_sink_frame(sink, &arc),
                                           .count = (gint64)MIN(count, (guint64)1 << 48)});
}

static gsize read_record(Reader *reader, const guint8 *bytes, gsize size)
{
    const Layout *layout = &reader->layout;
    guint tag = layout->is_tagged ? *bytes : TAG_ARC;
    gsize needed = layout->is_tagged ? record_size(layout, tag) : (gsize)3 * layout->pointer_size;
    const guint8 *body = bytes + layout->is_tagged;

    if (size < needed)
        return 0;

    Histogram histogram = tag == TAG_HISTOGRAM ? parse_histogram(layout, body) : (Histogram){0};

    if (tag == TAG_ARC)
        read_arc(reader, body);
    else if (tag == TAG_BLOCKS)
        reader->n_to_pass = take(layout, &body, 4) * 2 * layout->pointer_size;
    else if (is_sound(&histogram))
        start_histogram(reader, histogram);
    else
        reader->n_damaged = needed;
    return needed;
}

/* Gives how many bytes it has used; 0 if it needs more. */
static gsize read_next(Reader *reader, const guint8 *bytes, gsize size)
{
    gsize n_passed = MIN(size, reader->n_to_pass);

    reader->n_to_pass -= n_passed;
    if (n_passed)
        return n_passed;
    if (reader->n_damaged) { /* nothing marks the next record */
        reader->n_damaged += size;
        return size;
    }
    return reader->next_bin < reader->histogram.n_bins ? read_bins(reader, bytes, size)
                                                       : read_record(reader, bytes, size);
}

static gint64 consume(gpointer data, const guint8 *bytes, gsize size)
{
    Reader *reader = data;
    GByteArray *pending = g_byte_array_append(reader->pending, bytes, size);
    gsize at = 0;

    for (gsize n_used = 1; n_used && at < pending->len; at += n_used)
        n_used = read_next(reader, pending->data + at, pending->len - at);
    g_byte_array_remove_range(pending, 0, at);
    return 0;
}

static gboolean check_result(const Reader *reader, const FwpTraceFile *file, GError **error)
{
    guint64 n_skipped = reader->n_damaged + reader->pending->len;
    gboolean is_cut = n_skipped || reader->next_bin < reader->histogram.n_bins;

    if (file->is_stopped)
        return TRUE;
    if (!fwp_samples_total(reader->samples) && !reader->arcs)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        is_cut
                            ? _("%s is cut short or damaged before its first sample; copy it again")
                            : _("%s holds no samples and no calls; profile for longer"),
                        file->path);
    if (is_cut) {
        fwp_sink_set_count(reader->run->sink, "bytes_skipped", (gint64)n_skipped);
        fwp_run_warn(reader->run, "damage",
                     _("%s is cut short or damaged; only its start was read, so copy it again"),
                     file->path);
    }
    return TRUE;
}

static gboolean read_profile(FwpTraceFile *file, FwpRun *run, GError **error)
{
    Layout layout = find_layout(file, fwp_program_machine(run->program)->address_size);

    if (layout.certainty == FWP_SNIFF_NO)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s has no sound gmon header; copy it again, as binary"), file->path);
    if (!fwp_samples_need_symbols(file, run, error))
        return FALSE;

    g_autoptr(FwpSamples) samples = fwp_samples_new(run);
    g_autoptr(GByteArray) pending = g_byte_array_new();
    Reader reader = {run, layout, samples, .pending = pending, .n_to_pass = layout.header_size};

    if (!layout.is_tagged)
        start_histogram(&reader, parse_bsd_header(&layout, file->head));
    if (!fwp_trace_file_read(file, consume, &reader, error) || !check_result(&reader, file, error))
        return FALSE;
    fwp_samples_finish(samples, file);
    return TRUE;
}

const FwpFormat fwp_gmon_format = {
    "gmon", N_("gmon.out"), N_("gprof's histograms and call counts, tagged or BSD"),
    sniff,  read_profile,
};
