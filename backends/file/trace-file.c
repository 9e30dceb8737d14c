#include "file/trace-file.h"

#include "base/error.h"

#include <glib/gi18n.h>

#define PIECE_SIZE FWP_TRACE_HEAD_SIZE

typedef struct {
    FwpTraceFile public;
    FwpRun *run;
    GInputStream *stream;
    goffset size, n_read; /* as stored; the size of a pipe is 0 */
    gsize piece_size;
    guint8 piece[PIECE_SIZE];

    GConverter *gunzip; /* or NULL */
    gboolean is_inside_member, is_damaged;
    gsize packed_start, packed_end;
    guint8 packed[PIECE_SIZE];
} Reader;

static gboolean fail_to_read(const char *path, const GError *cause, GError **error)
{
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s does not exist; check its name"), path);
    return fwp_fail(error, FWP_ERROR_FAILED, "%s", cause->message);
}

/* Gives fewer bytes than fit only at the end. */
static gboolean read_stored(Reader *reader, guint8 *buffer, gsize *size, GError **error)
{
    g_autoptr(GError) cause = NULL;

    g_input_stream_read_all(reader->stream, buffer, PIECE_SIZE, size, NULL, &cause);
    reader->n_read += (goffset)*size;
    return !cause ||
           fwp_fail(error, FWP_ERROR_FAILED, "%s: %s", reader->public.path, cause->message);
}

/* Not a GConverterInputStream, which would silently end after the first of several members. */
static gboolean unpack_piece(Reader *reader, GError **error)
{
    reader->piece_size = 0;
    while (reader->piece_size < PIECE_SIZE && !reader->is_damaged) {
        gsize n_taken = 0, n_made = 0;

        if (reader->packed_start == reader->packed_end) {
            reader->packed_start = 0;
            if (!read_stored(reader, reader->packed, &reader->packed_end, error))
                return FALSE;
            if (reader->packed_end == 0 && !reader->is_inside_member)
                break;
        }

        GConverterResult result = g_converter_convert(
            reader->gunzip, reader->packed + reader->packed_start,
            reader->packed_end - reader->packed_start, reader->piece + reader->piece_size,
            PIECE_SIZE - reader->piece_size, G_CONVERTER_NO_FLAGS, &n_taken, &n_made, NULL);

        reader->packed_start += n_taken;
        reader->piece_size += n_made;
        reader->is_damaged = result == G_CONVERTER_ERROR;
        reader->is_inside_member = result != G_CONVERTER_FINISHED;
        if (result == G_CONVERTER_FINISHED)
            g_converter_reset(reader->gunzip);
    }
    return TRUE;
}

static gboolean read_piece(Reader *reader, GError **error)
{
    return reader->gunzip ? unpack_piece(reader, error)
                          : read_stored(reader, reader->piece, &reader->piece_size, error);
}

static gboolean read_head(Reader *reader, GError **error)
{
    static const guint8 gzip_magic[] = {0x1F, 0x8B, 0x08};

    if (!read_piece(reader, error))
        return FALSE;
    if (reader->piece_size < sizeof gzip_magic ||
        memcmp(reader->piece, gzip_magic, sizeof gzip_magic) != 0)
        return TRUE;

    reader->gunzip = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    reader->packed_end = reader->piece_size;
    memcpy(reader->packed, reader->piece, reader->piece_size);
    if (!read_piece(reader, error))
        return FALSE;
    return reader->piece_size > 0 || !reader->is_damaged ||
           fwp_fail(error, FWP_ERROR_FAILED, _("%s is a damaged gzip file; copy it again"),
                    reader->public.path);
}

static gboolean open_stream(Reader *reader, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(reader->public.path);
    g_autoptr(GError) cause = NULL;
    GFileInputStream *stream = g_file_read(file, NULL, &cause);

    reader->public.is_folder = g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY);
    if (!stream)
        return reader->public.is_folder || fail_to_read(reader->public.path, cause, error);

    g_autoptr(GFileInfo) info =
        g_file_input_stream_query_info(stream, G_FILE_ATTRIBUTE_STANDARD_SIZE, NULL, NULL);

    reader->stream = G_INPUT_STREAM(stream);
    reader->size = info ? g_file_info_get_size(info) : 0;
    return read_head(reader, error);
}

FwpTraceFile *fwp_trace_file_open(FwpRun *run, const char *path, GError **error)
{
    Reader *reader = g_new0(Reader, 1);
    g_autoptr(FwpTraceFile) file = &reader->public;

    reader->run = run;
    file->path = path;
    if (!open_stream(reader, error))
        return NULL;
    file->head = reader->piece;
    file->head_size = reader->piece_size;
    return g_steal_pointer(&file);
}

void fwp_trace_file_free(FwpTraceFile *file)
{
    Reader *reader = (Reader *)file;

    g_clear_object(&reader->stream);
    g_clear_object(&reader->gunzip);
    g_free(reader);
}

gboolean fwp_trace_file_read(FwpTraceFile *file, FwpTraceConsumer consume, gpointer data,
                             GError **error)
{
    Reader *reader = (Reader *)file;

    if (file->is_folder)
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s is a folder; name a trace file in it"),
                        file->path);

    while (reader->piece_size > 0) {
        gint64 time = consume(data, reader->piece, reader->piece_size);
        double fraction = reader->size ? (double)reader->n_read / (double)reader->size : -1;
        gboolean goes_on = fwp_run_advance(reader->run, time, MIN(fraction, 1));

        if (!read_piece(reader, error))
            return FALSE;
        if (!goes_on && reader->piece_size > 0) {
            fwp_trace_file_warn_stopped(reader->run, file->path);
            return TRUE;
        }
    }
    if (reader->is_damaged)
        fwp_run_warn(reader->run, "gzip",
                     _("%s is cut short or damaged; only its start was read, so copy it again"),
                     file->path);
    return TRUE;
}

void fwp_trace_file_warn_stopped(FwpRun *run, const char *path)
{
    fwp_run_warn(run, "stopped", _("Only the start of %s was read"), path);
}
