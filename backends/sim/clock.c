/* The clock only turns cycles into seconds. A recording has one, so the firmware's last word on it
 * holds for the whole run. */
#include "sim/simulation.h"

#define DEFAULT_HERTZ 48e6
#define CMSIS_CLOCK "SystemCoreClock"
#define SLOWEST_CLOCK 1000
#define FASTEST_CLOCK 2000000000

static void set_clock(FwpSimulation *simulation, double hertz, const char *source)
{
    simulation->hertz = hertz;
    fwp_sink_set_clock(simulation->run->sink, FWP_TIMING_TICKS, hertz);
    fwp_sink_set_fact(simulation->run->sink, "clock_source", source);
}

static void believe(FwpSimulation *simulation, const guint8 *variable)
{
    guint32 hertz;

    memcpy(&hertz, variable, sizeof hertz);
    if (hertz >= SLOWEST_CLOCK && hertz <= FASTEST_CLOCK && hertz != simulation->firmware_hertz) {
        simulation->firmware_hertz = hertz;
        set_clock(simulation, hertz, CMSIS_CLOCK);
    }
}

void fwp_simulation_choose_clock(FwpSimulation *simulation)
{
    const FwpRun *run = simulation->run;
    const FwpTarget *target = simulation->target;
    gboolean is_fixed = TRUE;
    guint64 address, size;
    gsize available;

    if (fwp_options_has(run->options, "clock")) {
        set_clock(simulation, fwp_options_quantity(run->options, "clock", 0), "--clock");
    } else if (target && target->hertz > 0) {
        set_clock(simulation, target->hertz, "target");
        is_fixed = !target->is_clock_adjustable;
    } else {
        set_clock(simulation, DEFAULT_HERTZ, "default");
        is_fixed = FALSE;
    }
    if (is_fixed || !fwp_program_find_symbol(run->program, CMSIS_CLOCK, &address, &size) ||
        address > G_MAXUINT32 || !fwp_memory_holds(simulation->machine->memory, address, 4))
        return;
    simulation->clock_variable = simulation->machine->memory->bytes + address;

    const guint8 *initial = fwp_program_bytes_at(run->program, address, &available);
    if (initial && available >= sizeof(guint32))
        believe(simulation, initial);
}

void fwp_simulation_follow_clock(FwpSimulation *simulation)
{
    if (simulation->clock_variable)
        believe(simulation, simulation->clock_variable);
}
