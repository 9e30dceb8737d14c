/* A run with any of these options is a suite, and passes only if it is seen to finish. In every
 * run, a result other than 0 fails, even if the start-up code throws it away. */
#include "sim/suite.h"

#include "base/error.h"
#include "base/text.h"

#include <glib/gi18n.h>
#include <math.h>

/* After a text, the firmware may finish its line, which may yet fail it. A prompt has no end, so a
 * silence of this many cycles will do too. */
#define LONGEST_SILENCE 100000
#define LONGEST_REST_OF_LINE 4096
#define LONGEST_TIMEOUT 4e18

const FwpOption fwp_option_until = {
    "until",
    FWP_OPTION_TEXT,
    "PLACE",
    N_("Run until"),
    N_("Stop on reaching a function, a file:line or an address, and fail if it is not reached"),
};
const FwpOption fwp_option_until_return = {
    "until-return",
    FWP_OPTION_FLAG,
    NULL,
    N_("Run until main returns"),
    N_("Stop when main returns or exit is called, and fail unless that happens with 0"),
    FWP_OPTION_ADVANCED,
};
const FwpOption fwp_option_until_text = {
    "until-text",
    FWP_OPTION_TEXT,
    "TEXT",
    N_("Run until text"),
    N_("Stop when the console shows this, and fail if it never does"),
    FWP_OPTION_REPEATABLE | FWP_OPTION_ADVANCED,
};
const FwpOption fwp_option_fail_text = {
    "fail-text",
    FWP_OPTION_TEXT,
    "TEXT",
    N_("Fail on text"),
    N_("Stop and fail when the console shows this"),
    FWP_OPTION_REPEATABLE | FWP_OPTION_ADVANCED,
};
const FwpOption fwp_option_timeout = {
    "timeout",
    FWP_OPTION_TIME,
    "TIME",
    N_("Time limit"),
    N_("Fail if the firmware has not finished after this much of the target's time"),
    FWP_OPTION_ADVANCED,
};

typedef struct {
    guint32 address;
    gboolean is_set;
} Breakpoint;

struct FwpSuite {
    const FwpRun *run;
    FwpCpu *cpu;
    const double *hertz;
    gboolean is_suite, has_goal, awaits_return;

    GArray *places; /* of guint64, for --until; or NULL */
    Breakpoint in_main, after_main, in_exit;
    guint32 stack_before_main;
    gboolean main_is_void;
    gboolean has_result, has_returned;
    int result;

    const char *const *awaited, *const *forbidden;
    GString *heard; /* the last bytes, at least as many as the longest text has */
    gsize longest_text;
    const char *awaited_text, *forbidden_text; /* once heard */
    guint rest_of_line;
    gint64 line_deadline;
};

static void set_breakpoint(FwpSuite *suite, Breakpoint *breakpoint, guint32 address)
{
    *breakpoint = (Breakpoint){address, TRUE};
    fwp_cpu_set_breakpoint(suite->cpu, address, TRUE);
}

/* Each serves once. */
static gboolean take_breakpoint(FwpSuite *suite, Breakpoint *breakpoint)
{
    if (!breakpoint->is_set || breakpoint->address != suite->cpu->pc)
        return FALSE;
    breakpoint->is_set = FALSE;
    fwp_cpu_set_breakpoint(suite->cpu, breakpoint->address, FALSE);
    return TRUE;
}

static const FwpFunction *break_in(FwpSuite *suite, Breakpoint *breakpoint, const char *name)
{
    const FwpProgram *program = suite->run->program;
    guint64 address, size;
    const FwpBody *body = fwp_program_find_symbol(program, name, &address, &size)
                              ? fwp_program_body_at(program, address)
                              : NULL;

    if (!body)
        return NULL;
    set_breakpoint(suite, breakpoint, address);
    return body->function;
}

static gboolean set_breakpoints(FwpSuite *suite, GError **error)
{
    const char *place = fwp_options_text(suite->run->options, "until");
    const FwpFunction *main_function = break_in(suite, &suite->in_main, "main");

    if (!main_function && suite->awaits_return)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("the ELF has no function main, or only inlined; use --until or "
                          "--until-text in place of --until-return"));
    suite->main_is_void = main_function && main_function->is_void;
    break_in(suite, &suite->in_exit, "_exit");
    if (!place)
        return TRUE;
    suite->places = fwp_program_find_place(suite->run->program, place, error);
    for (guint i = 0; suite->places && i < suite->places->len; i++)
        fwp_cpu_set_breakpoint(suite->cpu, g_array_index(suite->places, guint64, i), TRUE);
    return suite->places != NULL;
}

static gboolean take_texts(FwpSuite *suite, const char *option, const char *const **texts,
                           GError **error)
{
    *texts = fwp_options_list(suite->run->options, option);
    for (const char *const *text = *texts; *text; text++) {
        if (!**text || strchr(*text, '\r'))
            return fwp_fail(error, FWP_ERROR_USAGE,
                            _("--%s needs some text, with no carriage return in it"), option);
        suite->longest_text = MAX(suite->longest_text, strlen(*text));
    }
    return TRUE;
}

FwpSuite *fwp_suite_new(const FwpRun *run, FwpCpu *cpu, const double *hertz, GError **error)
{
    FwpSuite *suite = g_new(FwpSuite, 1);

    *suite = (FwpSuite){run,
                        cpu,
                        hertz,
                        .awaits_return = fwp_options_has(run->options, "until-return"),
                        .heard = g_string_new(NULL),
                        .line_deadline = FWP_NEVER};
    if (!take_texts(suite, "until-text", &suite->awaited, error) ||
        !take_texts(suite, "fail-text", &suite->forbidden, error) ||
        !set_breakpoints(suite, error)) {
        fwp_suite_free(suite);
        return NULL;
    }
    suite->has_goal = suite->places || suite->awaits_return || *suite->awaited;
    suite->is_suite =
        suite->has_goal || *suite->forbidden || fwp_options_has(run->options, "timeout");
    cpu->stops_when_stuck = suite->is_suite || !fwp_options_has(run->options, "duration");
    return suite;
}

void fwp_suite_free(FwpSuite *suite)
{
    g_clear_pointer(&suite->places, g_array_unref);
    g_string_free(suite->heard, TRUE);
    g_free(suite);
}

static const char *find_suffix(const GString *heard, const char *const *texts)
{
    for (; *texts; texts++) {
        gsize length = strlen(*texts);

        if (length <= heard->len && memcmp(heard->str + heard->len - length, *texts, length) == 0)
            return *texts;
    }
    return NULL;
}

gboolean fwp_suite_has_heard(const FwpSuite *suite)
{
    return suite->awaited_text || suite->forbidden_text;
}

void fwp_suite_hear(FwpSuite *suite, char byte)
{
    if (suite->longest_text == 0 || byte == '\r')
        return;
    if (suite->heard->len > 2 * suite->longest_text)
        g_string_erase(suite->heard, 0, (gssize)suite->longest_text);
    g_string_append_c(suite->heard, byte);
    if (!suite->awaited_text)
        suite->awaited_text = find_suffix(suite->heard, suite->awaited);
    if (!suite->forbidden_text)
        suite->forbidden_text = find_suffix(suite->heard, suite->forbidden);
    if (!fwp_suite_has_heard(suite))
        return;

    suite->rest_of_line += byte == '\n' ? LONGEST_REST_OF_LINE : 1;
    suite->line_deadline =
        suite->cpu->time + (suite->rest_of_line < LONGEST_REST_OF_LINE ? LONGEST_SILENCE : 0);
    fwp_cpu_stop(suite->cpu, FWP_STOP_REQUESTED);
}

static gboolean is_at_place(const FwpSuite *suite)
{
    for (guint i = 0; suite->places && i < suite->places->len; i++)
        if (g_array_index(suite->places, guint64, i) == suite->cpu->pc)
            return TRUE;
    return FALSE;
}

FwpStop fwp_suite_reach(FwpSuite *suite)
{
    const FwpArchitecture *architecture = suite->cpu->core->architecture;
    const guint32 *r = suite->cpu->registers;

    if (take_breakpoint(suite, &suite->in_main)) {
        set_breakpoint(suite, &suite->after_main, r[architecture->return_address] & ~1U);
        suite->stack_before_main = r[architecture->stack_pointer];
    } else if (r[architecture->stack_pointer] == suite->stack_before_main &&
               take_breakpoint(suite, &suite->after_main)) {
        suite->has_result = suite->has_returned = TRUE;
        suite->result = suite->main_is_void ? 0 : (gint32)r[architecture->first_argument];
    }
    if (take_breakpoint(suite, &suite->in_exit) && !suite->has_result) {
        suite->has_result = TRUE;
        suite->result = (gint32)r[architecture->first_argument];
    }
    if (is_at_place(suite))
        return FWP_STOP_BREAKPOINT;
    return suite->awaits_return && suite->has_result ? FWP_STOP_EXIT : FWP_STOP_NONE;
}

static gint64 time_limit(const FwpSuite *suite)
{
    double seconds = fwp_options_quantity(suite->run->options, "timeout", INFINITY);

    return llround(MIN(seconds * *suite->hertz, LONGEST_TIMEOUT));
}

gint64 fwp_suite_deadline(const FwpSuite *suite)
{
    return MIN(suite->line_deadline, time_limit(suite));
}

gboolean fwp_suite_result(const FwpSuite *suite, int *result)
{
    *result = suite->result;
    return suite->has_result;
}

static gboolean has_timed_out(const FwpSuite *suite, FwpStop stop)
{
    return stop == FWP_STOP_TIME && suite->cpu->time >= time_limit(suite);
}

const char *fwp_suite_ending(const FwpSuite *suite, FwpStop stop)
{
    if (stop == FWP_STOP_FAULT)
        return NULL;
    if (fwp_suite_has_heard(suite))
        return suite->forbidden_text ? "fail_text" : "until_text";
    if (suite->awaits_return && suite->has_returned)
        return "return";
    return has_timed_out(suite, stop) ? "timeout" : NULL;
}

static gboolean has_finished(const FwpSuite *suite, FwpStop stop)
{
    if (stop == FWP_STOP_BREAKPOINT || suite->awaited_text)
        return TRUE;
    if (stop == FWP_STOP_EXIT)
        return suite->awaits_return || !suite->has_goal;
    if (suite->has_goal)
        return FALSE;
    if (stop == FWP_STOP_ASLEEP || stop == FWP_STOP_SPINNING)
        return suite->has_result;
    return stop == FWP_STOP_TIME && !fwp_options_has(suite->run->options, "timeout");
}

static char *describe_goal(const FwpSuite *suite)
{
    const char *place = fwp_options_text(suite->run->options, "until");
    g_autofree char *text = fwp_text_printable(place             ? place
                                               : *suite->awaited ? *suite->awaited
                                                                 : "");

    if (place)
        return g_strdup_printf(_("%s was never reached"), text);
    if (*suite->awaited)
        return g_strdup_printf(_("“%s” was never printed"), text);
    if (suite->awaits_return)
        return g_strdup(_("main never returned"));
    return g_strdup(_("the firmware did not finish (--until, --until-text or --until-return says "
                      "what finishing is)"));
}

static const char *describe_ending(const FwpSuite *suite, FwpStop stop)
{
    static const char *const endings[] = {
        [FWP_STOP_TIME] = N_("--duration ran out"),
        [FWP_STOP_REQUESTED] = N_("the run was stopped"),
        [FWP_STOP_EXIT] = N_("the firmware exited"),
        [FWP_STOP_RESET] = N_("the firmware asked for a reset"),
        [FWP_STOP_ASLEEP] = N_("the firmware sleeps with nothing to wake it"),
        [FWP_STOP_SPINNING] = N_("the firmware is in an endless loop"),
    };

    return has_timed_out(suite, stop) ? _("--timeout ran out") : _(endings[stop]);
}

gboolean fwp_suite_judge(const FwpSuite *suite, FwpStop stop, GError **error)
{
    if (suite->forbidden_text) {
        g_autofree char *text = fwp_text_printable(suite->forbidden_text);

        return fwp_fail(error, FWP_ERROR_FIRMWARE, _("the firmware printed “%s”"), text);
    }
    if (suite->result != 0)
        return fwp_fail(error, FWP_ERROR_FIRMWARE,
                        suite->has_returned ? _("the firmware's main returned status %d")
                                            : _("the firmware exited with status %d"),
                        suite->result);
    if (!suite->is_suite || has_finished(suite, stop))
        return TRUE;

    g_autofree char *goal = describe_goal(suite);
    g_autofree char *place = fwp_program_describe(suite->run->program, suite->cpu->pc);

    /* Translators: what was awaited, how the run ended instead, and where. */
    return fwp_fail(error, FWP_ERROR_FIRMWARE, _("%s: %s at %s"), goal,
                    describe_ending(suite, stop), place);
}
