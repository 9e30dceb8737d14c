#include "sim/system/layout.h"

#include "base/error.h"

#include <glib/gi18n.h>

#define MIB 0x100000U
#define SRAM_START 0x20000000U
#define SRAM_END 0x40000000U
#define BANK_SIZE (16 * MIB)   /* memories start on such boundaries */
#define LARGEST_RAM (64 * MIB) /* a stack further than this from the data is in another memory */
#define DEFAULT_RAM (16 * MIB) /* for heap and stack, when the program does not say */

typedef struct {
    FwpMemory *memory;
    const FwpSegment *segments;
    guint n_segments;
} Layout;

static gboolean is_in_ram(const FwpSegment *segment)
{
    return segment->is_writable || (segment->address >= SRAM_START && segment->address < SRAM_END);
}

static guint64 end_of(const FwpSegment *segment)
{
    return segment->address + segment->size;
}

/* Firmware reads its settings from flash past its own end. */
static void add_flash(FwpMemory *memory, guint64 address, guint64 size)
{
    gboolean is_code_space = address < SRAM_START;

    if (size > 0)
        fwp_memory_add_rom(memory, address,
                           is_code_space ? ((address + size - 1) | (MIB - 1)) + 1 - address : size);
}

/* Adds the RAM that ends at @top: from the data below it, or else from the start of its bank. */
static void add_ram_below(const Layout *layout, guint64 top)
{
    guint64 bank = (top - 1) & ~(guint64)(BANK_SIZE - 1);
    guint64 data = top;

    for (guint i = 0; i < layout->n_segments; i++) {
        const FwpSegment *segment = &layout->segments[i];

        if (segment->address >= top || top - segment->address > LARGEST_RAM)
            continue;
        if (is_in_ram(segment))
            data = MIN(data, segment->address);
        else
            bank = MAX(bank, end_of(segment));
    }
    if (MIN(bank, data) < top)
        fwp_memory_add_ram(layout->memory, MIN(bank, data), top - MIN(bank, data));
}

/* The stack need not be the last thing in RAM; linker scripts mark the real end in these ways. */
static void add_marked_ram(const Layout *layout, const FwpProgram *program)
{
    static const char *const markers[] = {
        "__HeapLimit", "__heap_end", "__heap_end__", "_heap_end",   "_eheap",
        "__StackTop",  "_estack",    "_ram_end",     "__ram_end__", "__kernel_ram_end"};

    for (guint i = 0; i < G_N_ELEMENTS(markers); i++) {
        guint64 address, size;

        if (fwp_program_find_symbol(program, markers[i], &address, &size) && size == 0 &&
            address > 0 && address <= G_MAXUINT32)
            add_ram_below(layout, address);
    }
}

static guint64 end_of_data(const Layout *layout, guint32 stack_pointer)
{
    guint64 end = 0;

    for (guint i = 0; i < layout->n_segments; i++)
        if (stack_pointer == 0 || end_of(&layout->segments[i]) <= stack_pointer)
            end = MAX(end, end_of(&layout->segments[i]));
    return MIN((end + 7) & ~G_GUINT64_CONSTANT(7), G_MAXUINT32 - 7);
}

static gboolean fits(guint64 address, guint64 size)
{
    return address <= G_MAXUINT32 && size <= G_MAXUINT32 - address && size <= 8 * LARGEST_RAM;
}

static gboolean is_stray(const FwpTarget *target, guint64 start, guint64 size, guint32 *address)
{
    for (guint64 at = start; at - start < size;) {
        const FwpMemoryRegion *region = fwp_target_region_at(target, at);

        *address = at;
        if (!region)
            return TRUE;
        at = (guint64)region->address + region->size;
    }
    return FALSE;
}

gboolean fwp_find_stray_memory(const FwpTarget *target, const FwpProgram *program,
                               const FwpBoot *boot, guint32 *address)
{
    guint n_segments;
    const FwpSegment *segments = fwp_program_segments(program, &n_segments);

    for (const FwpSegment *segment = segments; segment < segments + n_segments; segment++)
        if (is_stray(target, segment->address, segment->size, address) ||
            is_stray(target, segment->load_address, segment->n_bytes, address))
            return TRUE;
    return boot->stack_pointer && is_stray(target, boot->stack_pointer - 1, 1, address);
}

static void add_regions(FwpMemory *memory, const FwpTarget *target, gboolean is_ram)
{
    for (guint i = 0; target && i < target->regions->len; i++) {
        const FwpMemoryRegion *region = &g_array_index(target->regions, FwpMemoryRegion, i);

        if (region->is_ram == is_ram)
            (is_ram ? fwp_memory_add_ram : fwp_memory_add_rom)(memory, region->address,
                                                               region->size);
    }
}

static void guess_memory(const Layout *layout, const FwpProgram *program, guint32 stack_pointer)
{
    const FwpSegment *end = layout->segments + layout->n_segments;

    for (const FwpSegment *segment = layout->segments; segment < end; segment++)
        if (is_in_ram(segment) || segment->load_address != segment->address)
            fwp_memory_add_ram(layout->memory, segment->address, segment->size);
    add_ram_below(layout, stack_pointer);
    add_marked_ram(layout, program);
    for (const FwpSegment *segment = layout->segments; segment < end; segment++)
        add_flash(layout->memory, segment->load_address, segment->n_bytes);
}

static guint32 choose_stack(const FwpTarget *target, guint32 heap)
{
    const FwpMemoryRegion *region = fwp_target_region_at(target, heap);

    return MIN(region && region->is_ram ? (guint64)region->address + region->size
                                        : (guint64)heap + DEFAULT_RAM,
               G_MAXUINT32 - 7);
}

gboolean fwp_lay_out_memory(FwpMemory *memory, const FwpProgram *program, const FwpTarget *target,
                            FwpBoot *boot, guint32 *heap, GError **error)
{
    Layout layout = {memory};
    guint32 stray;

    layout.segments = fwp_program_segments(program, &layout.n_segments);
    if (layout.n_segments == 0)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("the ELF has nothing to load; give the linked firmware, not an object "
                          "file or a file of debug information"));

    const FwpSegment *end = layout.segments + layout.n_segments;
    for (const FwpSegment *segment = layout.segments; segment < end; segment++)
        if (!fits(segment->address, segment->size) ||
            !fits(segment->load_address, segment->n_bytes))
            return fwp_fail(error, FWP_ERROR_FAILED,
                            _("the ELF's segment at 0x%llx does not fit a microcontroller; check "
                              "the linker script and any @OFFSET"),
                            (unsigned long long)segment->address);

    *heap = end_of_data(&layout, boot->stack_pointer);
    if (boot->stack_pointer == 0)
        boot->stack_pointer = choose_stack(target, *heap);
    add_regions(memory, target, TRUE);
    if (fwp_find_stray_memory(target, program, boot, &stray))
        guess_memory(&layout, program, boot->stack_pointer);
    add_regions(memory, target, FALSE);
    for (const FwpSegment *segment = layout.segments; segment < end; segment++)
        if (segment->n_bytes > 0)
            memcpy(memory->bytes + segment->load_address, segment->bytes, segment->n_bytes);
    return TRUE;
}
