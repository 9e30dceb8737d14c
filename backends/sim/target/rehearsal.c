/* The copy has the program's code and no other memory. So each access to data comes to one device,
 * which reads from the real machine and keeps writes to itself. */
#include "sim/target/rehearsal.h"

#define LONGEST_TURN 160 /* in instructions */
#define STACK_REACH 256
#define N_GENERAL_REGISTERS 32
#define GRANULE_SIZE (1U << FWP_GRANULE_SHIFT)

typedef struct {
    FwpLoopInput first;
    guint32 value;
    gboolean is_read_first, is_written;
} Cell;

struct FwpRehearsal {
    FwpSimMachine *machine;
    FwpMemory *memory;
    FwpCpu *cpu;
    GArray *edges;     /* the words of RAM that share a granule with code */
    GArray *cells;     /* Cell: the words used since the rewind */
    GHashTable *path;  /* the loop's instructions */
    gboolean has_left; /* for a device that cannot be rehearsed */
    FwpLoop loop;
};

typedef struct {
    FwpDevice device;
    FwpRehearsal *rehearsal;
} Window;

static Cell *find_cell(FwpRehearsal *rehearsal, guint32 address, gboolean is_read)
{
    const FwpSimMachine *machine = rehearsal->machine;
    FwpLoopInput input = {address, .pc = rehearsal->cpu->pc};

    for (guint i = 0; i < rehearsal->cells->len; i++)
        if (g_array_index(rehearsal->cells, Cell, i).first.address == address)
            return &g_array_index(rehearsal->cells, Cell, i);

    input.is_register = !fwp_memory_holds(machine->memory, address, 4);
    if (!input.is_register)
        fwp_memory_load(machine->memory, address, 4, &input.value);
    else if (!fwp_peripherals_peek(machine->peripherals, address, &input.value, &input.described))
        rehearsal->has_left = TRUE;
    g_array_append_val(rehearsal->cells, ((Cell){input, input.value, is_read}));
    return &g_array_index(rehearsal->cells, Cell, rehearsal->cells->len - 1);
}

static gboolean window_read(FwpDevice *device, guint32 address, guint32 *value)
{
    *value = find_cell(((Window *)device)->rehearsal, address, TRUE)->value;
    return TRUE;
}

static gboolean window_write(FwpDevice *device, guint32 address, guint32 value, guint32 lanes)
{
    Cell *cell = find_cell(((Window *)device)->rehearsal, address, FALSE);

    cell->value = fwp_merge_lanes(cell->value, value, lanes);
    cell->is_written = TRUE;
    return TRUE;
}

static void copy_code(FwpRehearsal *rehearsal, const FwpSegment *segment)
{
    const FwpMemory *real = rehearsal->machine->memory;
    guint64 start = segment->address & ~(guint64)(GRANULE_SIZE - 1);
    guint64 end = segment->address + segment->size;
    guint64 last = (end - 1) | (GRANULE_SIZE - 1);

    fwp_memory_add_rom(rehearsal->memory, segment->address, segment->size);
    memcpy(rehearsal->memory->bytes + start, real->bytes + start, last + 1 - start);
    if (!(real->granules[last >> FWP_GRANULE_SHIFT] & FWP_GRANULE_RAM))
        return;
    for (guint64 at = end & ~G_GUINT64_CONSTANT(3); at < last; at += 4)
        g_array_append_val(rehearsal->edges, (guint32){at});
}

FwpRehearsal *fwp_rehearsal_new(FwpSimMachine *machine, const FwpProgram *program)
{
    FwpMemory *memory = fwp_memory_new(NULL);
    guint n_segments;
    const FwpSegment *segments = fwp_program_segments(program, &n_segments);

    if (!memory)
        return NULL;

    FwpRehearsal *rehearsal = g_new0(FwpRehearsal, 1);
    Window *window = g_new(Window, 1);

    *window = (Window){{0, G_MAXUINT32, window_read, window_write}, rehearsal};
    fwp_memory_add_device(memory, &window->device);
    rehearsal->machine = machine;
    rehearsal->memory = memory;
    rehearsal->edges = g_array_new(FALSE, FALSE, sizeof(guint32));
    rehearsal->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    rehearsal->path = g_hash_table_new(NULL, NULL);
    rehearsal->loop.inputs = g_array_new(FALSE, FALSE, sizeof(FwpLoopInput));
    for (const FwpSegment *segment = segments; segment < segments + n_segments; segment++)
        if (segment->is_executable && !segment->is_writable && segment->size > 0)
            copy_code(rehearsal, segment);
    return rehearsal;
}

void fwp_rehearsal_free(FwpRehearsal *rehearsal)
{
    g_clear_pointer(&rehearsal->cpu, fwp_cpu_free);
    fwp_memory_free(rehearsal->memory);
    g_array_unref(rehearsal->edges);
    g_array_unref(rehearsal->cells);
    g_hash_table_unref(rehearsal->path);
    g_array_unref(rehearsal->loop.inputs);
    g_free(rehearsal);
}

static gboolean is_disturbed(const FwpCpu *cpu)
{
    return cpu->fault.is_active || cpu->is_asleep || cpu->needs_attention;
}

/* A copy that has faulted or slept is replaced, with the devices that it added. */
static void rewind_copy(FwpRehearsal *rehearsal)
{
    const FwpCpu *real = rehearsal->machine->cpu;

    if (!rehearsal->cpu || is_disturbed(rehearsal->cpu)) {
        g_clear_pointer(&rehearsal->cpu, fwp_cpu_free);
        g_ptr_array_set_size(rehearsal->memory->devices, 1);
        rehearsal->cpu = fwp_cpu_new(real->core, rehearsal->memory);
        fwp_cpu_only_interpret(rehearsal->cpu);
        real->core->architecture->reset(rehearsal->cpu, &rehearsal->machine->boot);
        fwp_cpu_skip_like(rehearsal->cpu, real);
    }
    memcpy(rehearsal->cpu->registers, real->registers, sizeof real->registers);
    rehearsal->cpu->pc = real->pc;
    rehearsal->cpu->state = real->state;
    rehearsal->has_left = FALSE;
    g_array_set_size(rehearsal->cells, 0);
}

static gboolean step(FwpRehearsal *rehearsal)
{
    FwpCpu *cpu = rehearsal->cpu;

    return fwp_cpu_run(cpu, cpu->time + 1, FWP_UNTIL_EXACTLY) == FWP_STOP_TIME &&
           !cpu->fault.is_active && !cpu->is_asleep && !rehearsal->has_left;
}

static gboolean is_back_at_start(const FwpRehearsal *rehearsal)
{
    const FwpCpu *real = rehearsal->machine->cpu, *copy = rehearsal->cpu;

    return fwp_cpu_block_key(copy) == fwp_cpu_block_key(real) &&
           memcmp(copy->registers, real->registers, N_GENERAL_REGISTERS * sizeof(guint32)) == 0;
}

static gboolean collect_inputs(FwpRehearsal *rehearsal)
{
    const FwpCpu *real = rehearsal->machine->cpu;
    guint32 stack = real->registers[real->core->architecture->stack_pointer];

    for (guint i = 0; i < rehearsal->edges->len; i++)
        find_cell(rehearsal, g_array_index(rehearsal->edges, guint32, i), TRUE);
    g_array_set_size(rehearsal->loop.inputs, 0);
    rehearsal->loop.has_effect = FALSE;
    for (guint i = 0; i < rehearsal->cells->len; i++) {
        const Cell *cell = &g_array_index(rehearsal->cells, Cell, i);
        guint32 address = cell->first.address;
        gboolean is_on_stack = address - (stack - STACK_REACH) < 2 * STACK_REACH;
        gboolean is_ram = real->memory->granules[address >> FWP_GRANULE_SHIFT] & FWP_GRANULE_RAM;

        if (cell->is_read_first && cell->value != cell->first.value)
            return FALSE;
        rehearsal->loop.has_effect |= cell->is_written && !is_on_stack;
        if (cell->is_read_first && !(cell->is_written && is_on_stack) &&
            (is_ram || cell->first.is_register))
            g_array_append_val(rehearsal->loop.inputs, cell->first);
    }
    return TRUE;
}

const FwpLoop *fwp_rehearsal_find_loop(FwpRehearsal *rehearsal)
{
    rewind_copy(rehearsal);
    g_hash_table_remove_all(rehearsal->path);
    for (guint n = 0; n < LONGEST_TURN; n++) {
        g_hash_table_add(rehearsal->path, GUINT_TO_POINTER(rehearsal->cpu->pc));
        if (!step(rehearsal))
            return NULL;
        if (is_back_at_start(rehearsal))
            return collect_inputs(rehearsal) ? &rehearsal->loop : NULL;
    }
    return NULL;
}

/* Two turns, since the first may begin just after the read. */
static gboolean leads_out(FwpRehearsal *rehearsal, const FwpLoopInput *input, guint32 flip)
{
    guint n_turns = 0;

    rewind_copy(rehearsal);
    find_cell(rehearsal, input->address, TRUE)->value ^= flip;
    for (guint n = 0; n < 2 * LONGEST_TURN && n_turns < 2; n++) {
        if (!step(rehearsal) ||
            !g_hash_table_contains(rehearsal->path, GUINT_TO_POINTER(rehearsal->cpu->pc)))
            return TRUE;
        n_turns += rehearsal->cpu->pc == input->pc;
    }
    return FALSE;
}

static guint32 trim_flip(FwpRehearsal *rehearsal, const FwpLoopInput *input, guint32 flip)
{
    for (guint32 bit = 1; bit; bit <<= 1)
        if ((flip & bit) && leads_out(rehearsal, input, flip & ~bit))
            flip &= ~bit;
    return flip;
}

/* Tries single bits, then every bit, then what the CPU may be comparing with, then any value of any
 * field of up to a byte. */
guint32 fwp_rehearsal_find_way_out(FwpRehearsal *rehearsal, const FwpLoopInput *input)
{
    const guint32 *registers = rehearsal->machine->cpu->registers;

    for (guint32 bit = 1; bit; bit <<= 1)
        if (leads_out(rehearsal, input, bit))
            return bit;
    if (leads_out(rehearsal, input, G_MAXUINT32))
        return trim_flip(rehearsal, input, G_MAXUINT32);
    for (guint i = 0; i < N_GENERAL_REGISTERS; i++)
        if (leads_out(rehearsal, input, input->value ^ registers[i]))
            return trim_flip(rehearsal, input, input->value ^ registers[i]);
    for (guint32 pattern = 3; pattern <= G_MAXUINT8; pattern += 2)
        for (guint shift = 0; shift + g_bit_storage(pattern) <= 32; shift++)
            if (leads_out(rehearsal, input, pattern << shift))
                return pattern << shift;
    return 0;
}
