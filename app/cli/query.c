#include "query.h"

#include "base/error.h"
#include "base/quantity.h"
#include "file/file.h"
#include "input.h"
#include "inputs.h"
#include "tables/windows.h"
#include "terminal.h"

#include <glib/gi18n.h>
#include <math.h>

GStrv fwp_query_parse_inputs(FwpQuery *query, const FwpCommand *command,
                             const GOptionEntry *entries, GStrv arguments, guint least, guint most,
                             GError **error)
{
    const GOptionEntry filter_entries[] = {
        FWP_VALUE_FLAG("from", 0, &query->from, N_("Leave out what is before this time"), "TIME"),
        FWP_VALUE_FLAG("to", 0, &query->to, N_("Leave out what is from this time on"), "TIME"),
        FWP_VALUE_FLAG("thread", 0, &query->thread, N_("Only this task or interrupt"), "NAME"),
        FWP_VALUE_FLAG("core", 0, &query->core, N_("Only this core"), "N"),
        FWP_VALUE_FLAG("event", 0, &query->event, N_("Count this event instead of time"), "NAME"),
        {"when", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_FILENAME_ARRAY, &query->when,
         N_("Only while a watched variable has a value, such as mode=RUN or 'rpm>2000'"),
         "CONDITION"},
        FWP_VALUE_FLAG("during", 0, &query->during,
                       N_("Only during the passes through this region"), "REGION"),
        FWP_VALUE_FLAG("of", 0, &query->of, N_("Only this region, in the tables of regions"),
                       "REGION"),
        FWP_VALUE_FLAG("pass", 0, &query->pass,
                       N_("The pass that the table \"slow\" explains; the slowest by default"),
                       "N"),
        {"inlines", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_NONE, &query->inlines,
         N_("Show inlined functions apart from their hosts"), NULL},
        {"include", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_FILENAME_ARRAY, &query->include,
         N_("Count coverage only in files like this, such as 'src/*'"), "PATTERN"},
        {"exclude", 0, G_OPTION_FLAG_NONE, G_OPTION_ARG_FILENAME_ARRAY, &query->exclude,
         N_("Leave files like this out of coverage"), "PATTERN"},
        G_OPTION_ENTRY_NULL,
    };

    query->options = fwp_options_new();
    query->windows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    g_autoptr(GOptionContext) parser =
        fwp_command_parser(command, entries, &fwp_file_backend, query->options);

    g_option_context_add_main_entries(parser, filter_entries, GETTEXT_PACKAGE);
    return fwp_command_parse(command, parser, arguments, least, most, error);
}

gboolean fwp_query_parse(FwpQuery *query, const FwpCommand *command, const GOptionEntry *entries,
                         GStrv arguments, GError **error)
{
    g_auto(GStrv) words =
        fwp_query_parse_inputs(query, command, entries, arguments, 1, G_MAXUINT, error);

    query->input = words ? g_strdup(words[0]) : NULL;
    return words && fwp_inputs_add(query->options, words + 1, error);
}

static gboolean open_input(FwpQuery *query, GError **error)
{
    g_autoptr(FwpRecorder) import = NULL;
    g_autoptr(FwpRecording) recording =
        fwp_input_open(query->input, query->options, &import, error);
    gboolean interrupted = FALSE;

    if (!recording || (import && !fwp_terminal_run(import, &interrupted, error)))
        return FALSE;
    if (interrupted)
        return fwp_fail(error, FWP_ERROR_FAILED, _("stopped before the end of %s"), query->input);
    query->snapshot = fwp_recording_read(recording, error);
    if (!query->snapshot || fwp_snapshot_is_finished(query->snapshot))
        return query->snapshot != NULL;
    if (!fwp_snapshot_n_tracks(query->snapshot))
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("%s is cut short before its first data; copy or record it again"),
                        query->input);
    fwp_terminal_say(_("warning: %s is cut short or still being recorded; this is what it holds"),
                     query->input);
    return TRUE;
}

static gboolean find_ticks(const FwpQuery *query, double seconds, gint64 *ticks, GError **error)
{
    double hertz = fwp_snapshot_hertz(query->snapshot);

    if (fwp_snapshot_timing(query->snapshot) != FWP_TIMING_TICKS)
        return fwp_fail(error, FWP_ERROR_FAILED, _("%s has no times; leave out --from and --to"),
                        query->input);
    if (hertz <= 0)
        return fwp_fail(
            error, FWP_ERROR_FAILED,
            _("the clock of %s is unknown; give it with --clock to use --from and --to"),
            query->input);
    *ticks = seconds * hertz < (double)G_MAXINT64 ? llround(seconds * hertz) : G_MAXINT64;
    return TRUE;
}

static gboolean narrow_filter(FwpQuery *query, const char *when, const char *during, GError **error)
{
    GArray *windows = NULL;

    query->filter.when = when;
    query->filter.during = during;

    gboolean is_resolved = fwp_filter_resolve(&query->filter, query->snapshot, &windows, error);

    if (windows)
        g_ptr_array_add(query->windows, windows);
    return is_resolved;
}

static gboolean find_windows(FwpQuery *query, GError **error)
{
    for (guint i = 0; query->when && query->when[i]; i++)
        if (!narrow_filter(query, query->when[i], NULL, error))
            return FALSE;
    return narrow_filter(query, NULL, query->during, error);
}

gboolean fwp_query_open(FwpQuery *query, GError **error)
{
    double from = 0, to = INFINITY;
    guint64 core = FWP_ANY_CORE;

    if ((query->from && !fwp_parse_time(query->from, &from, error)) ||
        (query->to && !fwp_parse_time(query->to, &to, error)) ||
        (query->core && !fwp_parse_integer(query->core, &core, error)))
        return FALSE;
    if (from > to)
        return fwp_fail(error, FWP_ERROR_USAGE, _("--from is after --to; swap them"));

    query->filter = FWP_FILTER_ALL;
    query->filter.thread = query->thread;
    query->filter.core = query->core ? MIN(core, FWP_ANY_CORE - 1) : FWP_ANY_CORE;
    query->filter.event = query->event;
    query->filter.inlines = query->inlines;
    query->filter.include = (const char *const *)query->include;
    query->filter.exclude = (const char *const *)query->exclude;
    query->filter.region = query->of;
    return (!query->pass || fwp_parse_integer(query->pass, &query->filter.pass, error)) &&
           open_input(query, error) && find_windows(query, error) &&
           (!query->from || find_ticks(query, from, &query->filter.range.from, error)) &&
           (!query->to || find_ticks(query, to, &query->filter.range.to, error));
}

gboolean fwp_query_open_alone(FwpQuery *query, const char *input, GError **error)
{
    g_clear_pointer(&query->snapshot, fwp_snapshot_unref);
    g_free(query->input);
    query->input = g_strdup(input);
    return fwp_query_open(query, error);
}

void fwp_query_clear(FwpQuery *query)
{
    g_clear_pointer(&query->snapshot, fwp_snapshot_unref);
    g_clear_pointer(&query->options, fwp_options_free);
    g_free(query->input);
    g_free(query->from);
    g_free(query->to);
    g_free(query->thread);
    g_free(query->core);
    g_free(query->event);
    g_free(query->during);
    g_free(query->of);
    g_free(query->pass);
    g_clear_pointer(&query->windows, g_ptr_array_unref);
    g_strfreev(query->when);
    g_strfreev(query->include);
    g_strfreev(query->exclude);
}
