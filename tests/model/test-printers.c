/* Awkward text and numbers in each printed form. */
#include "fixture.h"

#include "base/error.h"
#include "base/output.h"
#include "export/printer.h"
#include "tables/builder.h"

static const FwpColumn columns[] = {
    {"name", "Name", FWP_COLUMN_TEXT},
    {"number", "Number", FWP_COLUMN_NUMBER},
    {"time", "Time", FWP_COLUMN_TIME},
};
static const FwpTableType type = {"awkward", .columns = columns,
                                  .n_columns = G_N_ELEMENTS(columns)};

static FwpTable *make_table(void)
{
    FwpTable *table = fwp_table_new(&type);

    fwp_table_add_row(table, 0, 0);
    fwp_table_set_text(table, 0, "f<a, \"b\">");
    fwp_table_set_integer(table, 1, G_MININT64);
    fwp_table_set_real(table, 2, 1 / 48e6);
    fwp_table_add_row(table, 1, 0);
    fwp_table_set_text(table, 0, "=1+1");
    fwp_table_set_real(table, 1, 0.1);
    fwp_table_add_row(table, 2, 0);
    fwp_table_set_text(table, 0, "\033[2J\xff");
    fwp_table_add_row(table, 3, 0);
    fwp_table_set_text(table, 0, "-5");
    fwp_table_set_real(table, 2, 3600);
    return table;
}

static void assert_prints(const FwpPrinter *printer, const char *expected)
{
    g_autoptr(FwpTable) table = make_table();
    g_autoptr(GString) text = g_string_new(NULL);

    printer->print(text, table, NULL, TRUE, TRUE);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_csv(void)
{
    assert_prints(&fwp_csv_printer, "name,number,time\r\n"
                                    "\"f<a, \"\"b\"\">\",-9223372036854775808,0.000000021\r\n"
                                    "'=1+1,0.1,\r\n"
                                    "\033[2J\uFFFD,,\r\n"
                                    "-5,,3600\r\n");
}

static void test_json(void)
{
    assert_prints(&fwp_json_printer,
                  "[\n{\"name\":\"f<a, \\\"b\\\">\",\"number\":-9223372036854775808,"
                  "\"time\":0.000000021},\n"
                  "{\"name\":\"=1+1\",\"number\":0.1,\"time\":null},\n"
                  "{\"name\":\"\\u001B[2J\uFFFD\",\"number\":null,\"time\":null},\n"
                  "{\"name\":\"-5\",\"number\":null,\"time\":3600}\n]\n");
}

static void test_text(void)
{
    assert_prints(&fwp_text_printer, "Name                     Number              Time\n"
                                     "f<a, \"b\">  -9223372036854775808     0.000000021 s\n"
                                     "=1+1                        0.1\n"
                                     "\\x1b[2J\uFFFD\n"
                                     "-5                               3600.000000000 s\n");
}

static gboolean write_half(GOutputStream *stream, gconstpointer data, GError **error)
{
    g_output_stream_write(stream, "half", 4, NULL, NULL);
    return fwp_fail(error, FWP_ERROR_FAILED, "gave up");
}

static void test_failed_output_loses_nothing(void)
{
    const char *old = scratch_file("old.csv", "whole", -1), *fresh = scratch_path("fresh.csv");
    g_autofree char *contents = NULL;

    g_assert_false(fwp_output_save(old, write_half, NULL, NULL));
    g_assert_true(g_file_get_contents(old, &contents, NULL, NULL));
    g_assert_cmpstr(contents, ==, "whole");
    g_assert_false(fwp_output_save(fresh, write_half, NULL, NULL));
    g_assert_false(g_file_test(fresh, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/printers/csv", test_csv);
    g_test_add_func("/printers/json", test_json);
    g_test_add_func("/printers/text", test_text);
    g_test_add_func("/printers/failed-output", test_failed_output_loses_nothing);
    return g_test_run();
}
