#include "decode/trace-unit.h"

#include <elf.h>

#define ETMCR_CYCLE_ACCURATE (1U << 12)
#define TRCCONFIGR_CYCLE_COUNTS (1U << 4)
#define FIRST_ARMV8_TAG 14 /* of the build attribute Tag_CPU_arch */

const char *const fwp_trace_register_names[] = {
    "ETMCR", "ETMIDR", "ETMCCER", "TRCCONFIGR", "TRCIDR0", "TRCIDR1", "TRCIDR2", "TRCIDR8", NULL,
};

FwpTraceUnit fwp_trace_unit_default(FwpProtocol protocol, const FwpProgram *program)
{
    const FwpMachine *machine = program ? fwp_program_machine(program) : &(FwpMachine){0};
    FwpTraceUnit unit = {.protocol = protocol, .profile = 'M', .program = program};

    if (machine->cpu_profile == 'R')
        unit.profile = 'R';
    else if (machine->cpu_profile == 'A' || machine->machine == EM_AARCH64)
        unit.profile = 'A';
    unit.is_armv8 = machine->cpu_architecture >= FIRST_ARMV8_TAG || machine->machine == EM_AARCH64;

    /* The ETMs of the Cortex-M4, whose packets are the M3's too, of the M7 and of the M33. */
    unit.registers[FWP_ETMIDR] = 0x4114F250;
    unit.registers[FWP_ETMCCER] = 0x18541800;
    unit.registers[FWP_TRCIDR0] = unit.is_armv8 ? 0x280006E1 : 0x080006E1;
    unit.registers[FWP_TRCIDR1] = unit.is_armv8 ? 0x4100F421 : 0x4100F401;
    unit.registers[FWP_TRCIDR2] = 0x00000004;
    return unit;
}

const char *fwp_protocol_name(FwpProtocol protocol)
{
    static const char *const names[] = {NULL, "etmv3", "etmv4", "ptm", "stm"};

    return names[protocol];
}

gboolean fwp_trace_unit_counts_cycles(const FwpTraceUnit *unit)
{
    if (unit->protocol == FWP_PROTOCOL_ETMV4)
        return (unit->registers[FWP_TRCCONFIGR] & TRCCONFIGR_CYCLE_COUNTS) != 0;
    return (unit->registers[FWP_ETMCR] & ETMCR_CYCLE_ACCURATE) != 0;
}

gboolean fwp_trace_unit_has_code(const FwpTraceUnit *unit)
{
    return (unit->dumps && unit->dumps->len) ||
           (unit->program && fwp_program_machine(unit->program)->machine);
}

const guint8 *fwp_trace_unit_code_at(const FwpTraceUnit *unit, guint64 address, gsize *available)
{
    for (guint i = 0; unit->dumps && i < unit->dumps->len; i++) {
        const FwpMemoryDump *dump = &g_array_index(unit->dumps, FwpMemoryDump, i);
        gsize size = 0;
        const guint8 *bytes = g_bytes_get_data(dump->bytes, &size);
        guint64 offset = address - dump->address;

        if (offset < size) {
            *available = size - offset;
            return bytes + offset;
        }
    }
    return unit->program ? fwp_program_bytes_at(unit->program, address, available) : NULL;
}
