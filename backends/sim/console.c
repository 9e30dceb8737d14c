/* What the firmware prints goes to the user at once, and into the recording by lines. */
#include "sim/simulation.h"

#define LONGEST_LINE 4096

void fwp_simulation_end_line(FwpSimulation *simulation)
{
    FwpSink *sink = simulation->run->sink;
    g_autofree char *text = g_utf8_make_valid(simulation->line->str, (gssize)simulation->line->len);

    if (!simulation->console)
        simulation->console =
            fwp_sink_add_track(sink, &(FwpTrackInfo){.kind = FWP_TRACK_LOG, .name = "console"});
    fwp_sink_append(simulation->console, (FwpRow){simulation->machine->cpu->time, 0,
                                                  fwp_sink_add_text(sink, text, strlen(text)), 1,
                                                  fwp_profiler_thread(simulation->profiler)});
    g_string_truncate(simulation->line, 0);
}

void fwp_simulation_print(gpointer data, const char *bytes, gsize size)
{
    FwpSimulation *simulation = data;

    fwp_run_console(simulation->run, bytes, size);
    for (const char *byte = bytes; byte < bytes + size; byte++) {
        fwp_suite_hear(simulation->suite, *byte);
        if (*byte != '\n' && *byte != '\r')
            g_string_append_c(simulation->line, *byte);
        if (*byte == '\n' || simulation->line->len >= LONGEST_LINE)
            fwp_simulation_end_line(simulation);
    }
}
