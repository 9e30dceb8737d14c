#include "fixture.h"

#include "export/printer.h"

#include <fcntl.h>
#include <unistd.h>

Fixture *fixture_new(const char *symbols)
{
    static guint n_fixtures;
    Fixture *fixture = g_new0(Fixture, 1);
    g_autofree char *name = g_strdup_printf("fixture-%u.fwprof", ++n_fixtures);
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func((GDestroyNotify)fwp_image_free);

    fixture->path = scratch_path(name);
    fixture->fd = open(fixture->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    fixture->sink = fwp_sink_new(fixture->fd);
    if (symbols) {
        g_autoptr(GBytes) text = g_bytes_new(symbols, strlen(symbols));

        g_ptr_array_add(images, fwp_image_new(FWP_IMAGE_MAP, "/symbols.map", text, 0));
        fwp_sink_add_image(fixture->sink, images->pdata[0]);
    }
    fixture->program = fwp_program_new(images, NULL);
    g_assert_nonnull(fixture->program);
    return fixture;
}

void fixture_free(Fixture *fixture)
{
    fwp_sink_free(fixture->sink);
    fwp_program_unref(fixture->program);
    close(fixture->fd);
    unlink(fixture->path);
    g_free(fixture);
}

FwpSnapshot *open_snapshot(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FwpRecording) recording = fwp_recording_open(path, &error);
    FwpSnapshot *snapshot = recording ? fwp_recording_read(recording, &error) : NULL;

    g_assert_no_error(error);
    return snapshot;
}

FwpSnapshot *fixture_finish(Fixture *fixture)
{
    g_assert_true(fwp_sink_finish(fixture->sink, NULL));
    return open_snapshot(fixture->path);
}

Csv *table_csv(FwpSnapshot *snapshot, const char *id, const FwpFilter *filter)
{
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    g_autoptr(GError) error = NULL;

    fwp_printer_write(&fwp_csv_printer, fwp_table_type_find(id, NULL), snapshot,
                      filter ? filter : &FWP_FILTER_ALL, stream, &error);
    g_assert_no_error(error);
    g_output_stream_write(stream, "", 1, NULL, NULL);
    return csv_parse(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(stream)));
}

void assert_columns(Csv *csv, const char *columns, const char *expected)
{
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    g_autoptr(GString) actual = g_string_new(NULL);

    for (guint row = 0; row < csv->rows->len; row++)
        for (guint i = 0; names[i]; i++)
            g_string_append_printf(actual, "%s%c", csv_cell(csv, row, names[i]),
                                   names[i + 1] ? ',' : '\n');
    g_assert_cmpstr(actual->str, ==, expected);
    csv_free(csv);
}

guint source_line(const char *file, const char *word)
{
    g_autofree char *text = NULL;
    g_autofree char *comment = g_strdup_printf("/* %s */", word);
    guint line = 1;

    g_assert_true(g_file_get_contents(source_path(file), &text, NULL, NULL));
    for (const char *at = text, *end = strstr(text, comment); at < end; at++)
        line += *at == '\n';
    return line;
}
