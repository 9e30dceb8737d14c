#include "gprof.h"

gint64 compare_with_gprof(const char *gprof, const char *elf, const char *gmon,
                          const Csv *functions, double rate)
{
    g_autoptr(Outcome) flat = run_program(gprof, "-b", "-p", elf, gmon);
    g_autoptr(GRegex) pattern =
        g_regex_new("^ *([\\d.]+) +[\\d.]+ +([\\d.]+) +(?:(\\d+) +[\\d.]+ +[\\d.]+ +)?(\\w+)$",
                    G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    gint64 sum = 0;

    for (g_regex_match(pattern, flat->out, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) cells = g_match_info_fetch_all(match);
        guint row = csv_row(functions, "function", cells[4]);

        g_assert_cmpfloat_with_epsilon(
            g_ascii_strtod(cells[rate ? 2 : 1], NULL) * (rate ? rate : 1),
            csv_real(functions, row, rate ? "self" : "self_percent"), 0.01);
        if (*cells[3])
            g_assert_cmpstr(cells[3], ==, csv_cell(functions, row, "calls"));
        sum += csv_integer(functions, row, "self");
    }
    return sum;
}
