/* How a run ended, for the health table and for the user. */
#include "sim/simulation.h"

#include "base/error.h"
#include "base/text.h"
#include "program/instructions.h"

#include <glib/gi18n.h>

/* A run may be cut off while a handler is recovering from a fault; this long, it is not. */
#define LONGEST_RECOVERY 10000

static void record_facts(const FwpSimulation *simulation, FwpStop stop)
{
    static const char *const endings[] = {
        [FWP_STOP_TIME] = "duration",
        [FWP_STOP_REQUESTED] = "stopped",
        [FWP_STOP_BREAKPOINT] = "until",
        [FWP_STOP_EXIT] = "exit",
        [FWP_STOP_RESET] = "reset",
        [FWP_STOP_FAULT] = "fault",
        [FWP_STOP_ASLEEP] = "endless_sleep",
        [FWP_STOP_SPINNING] = "endless_loop",
        [FWP_STOP_WAITING] = "peripheral_wait",
        [FWP_STOP_UNHANDLED] = "unhandled_interrupt",
    };
    FwpSink *sink = simulation->run->sink;
    const char *ending = fwp_suite_ending(simulation->suite, stop);
    int exit_code = fwp_semihosting_exit_code(simulation->host);

    fwp_sink_set_fact(sink, "ended_by", ending ? ending : endings[stop]);
    fwp_sink_set_count(sink, "instructions", fwp_profiler_n_instructions(simulation->profiler));
    fwp_sink_set_count(sink, "cycles", simulation->machine->cpu->time);
    fwp_sink_set_count(sink, "cycles_asleep", fwp_profiler_cycles_asleep(simulation->profiler));
    if (exit_code != 0 || fwp_suite_result(simulation->suite, &exit_code) || stop == FWP_STOP_EXIT)
        fwp_sink_set_count(sink, "exit_code", exit_code);
    fwp_simulation_list_unknown_peripherals(simulation);
}

static void warn_about_files(const FwpSimulation *simulation)
{
    FwpRun *run = simulation->run;
    const char *refused_file = fwp_semihosting_refused_file(simulation->host);

    if (refused_file) {
        g_autofree char *name = fwp_text_printable(refused_file);

        fwp_run_warn(run, "files",
                     _("the firmware tried to open “%s”; --files DIR lets it use a folder"), name);
    }
}

static void warn_about_ending(const FwpSimulation *simulation, FwpStop stop)
{
    FwpRun *run = simulation->run;
    g_autofree char *place = fwp_program_describe(run->program, simulation->machine->cpu->pc);

    if (stop == FWP_STOP_ASLEEP)
        fwp_run_warn(run, "ending",
                     _("the run ended because the firmware sleeps at %s with nothing to wake it"),
                     place);
    else if (stop == FWP_STOP_SPINNING)
        fwp_run_warn(run, "ending",
                     _("the run ended because the firmware is in an endless loop at %s"), place);
    else if (stop == FWP_STOP_RESET)
        fwp_run_warn(run, "ending", _("the run ended because the firmware asked for a reset at %s"),
                     place);
}

static gboolean is_due_to_fault(const FwpCpu *cpu, FwpStop stop)
{
    if (!cpu->fault.is_active || stop == FWP_STOP_BREAKPOINT)
        return FALSE;
    return stop > FWP_STOP_BREAKPOINT || cpu->time - cpu->fault.time > LONGEST_RECOVERY;
}

static gboolean report_fault(const FwpProgram *program, const FwpFault *fault, GError **error)
{
    g_autofree char *place = fwp_program_describe(program, fault->pc);
    g_autofree char *text =
        fault->blames_instruction ? fwp_program_instruction_text(program, fault->pc) : NULL;

    if (text)
        return fwp_fail(error, FWP_ERROR_FIRMWARE, _("the firmware faulted at %s: %s, “%s” (%s)"),
                        place, fault->cause, text, fault->name);
    return fwp_fail(error, FWP_ERROR_FIRMWARE, _("the firmware faulted at %s: %s (%s)"), place,
                    fault->cause, fault->name);
}

gboolean fwp_simulation_conclude(FwpSimulation *simulation, FwpStop stop, GError **error)
{
    const FwpCpu *cpu = simulation->machine->cpu;
    int exit_code = fwp_semihosting_exit_code(simulation->host);

    if (is_due_to_fault(cpu, stop) ||
        (cpu->fault.is_active && fwp_suite_has_heard(simulation->suite)))
        stop = FWP_STOP_FAULT;
    record_facts(simulation, stop);
    if (stop == FWP_STOP_FAULT)
        return report_fault(simulation->run->program, &cpu->fault, error);
    warn_about_files(simulation);
    if (!fwp_simulation_judge_hang(simulation, stop, error))
        return FALSE;
    if (stop == FWP_STOP_EXIT && exit_code != 0)
        return fwp_fail(error, FWP_ERROR_FIRMWARE, _("the firmware exited with status %d"),
                        exit_code);
    if (!fwp_suite_judge(simulation->suite, stop, error))
        return FALSE;
    if (!fwp_suite_has_heard(simulation->suite))
        warn_about_ending(simulation, stop);
    return TRUE;
}
