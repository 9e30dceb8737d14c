/* A vector table is an array of little-endian words on a 128-byte boundary: the initial stack
 * pointer, then each exception's handler with bit 0 set, or 0 where there is none. */
#include "exception-names.h"

#include "program/device.h"

#include <elf.h>

#define TABLE_ALIGNMENT 128
#define LARGEST_BOOT_STAGE 0x10000
#define MAX_ENTRIES 512
#define FIRST_INTERRUPT 16
#define CHECKSUM_ENTRY 7 /* reserved, like the three after it; boot ROMs keep their data there */

typedef enum {
    IMPLAUSIBLE,
    HAS_FAULT_HANDLERS,
    STARTS_A_SEGMENT,
    RESETS_TO_ENTRY_POINT,
} Evidence;

static guint32 entry_at(const FwpProgram *program, guint64 table, guint number)
{
    gsize available = 0;
    const guint8 *bytes = fwp_program_bytes_at(program, table + 4 * number, &available);
    guint32 word = 0;

    if (bytes && available >= sizeof word)
        memcpy(&word, bytes, sizeof word);
    return word;
}

static gboolean is_handler(const FwpProgram *program, guint32 word)
{
    guint n_segments;
    const FwpSegment *segments = fwp_program_segments(program, &n_segments);

    for (guint i = 0; i < n_segments; i++)
        if (segments[i].is_executable && word - segments[i].address < segments[i].n_bytes)
            return word & 1;
    return FALSE;
}

static Evidence weigh(const FwpProgram *program, const FwpSegment *segment, guint64 address)
{
    guint32 stack_pointer = entry_at(program, address, 0);
    guint32 reset = entry_at(program, address, 1);

    if (stack_pointer == 0 || stack_pointer % 4 != 0 || !is_handler(program, reset))
        return IMPLAUSIBLE;
    if (reset == (fwp_program_machine(program)->entry | 1))
        return RESETS_TO_ENTRY_POINT;
    if (segment->is_writable && !segment->is_executable)
        return IMPLAUSIBLE;
    if (address == segment->address)
        return STARTS_A_SEGMENT;
    if (is_handler(program, entry_at(program, address, 2)) &&
        is_handler(program, entry_at(program, address, 3)))
        return HAS_FAULT_HANDLERS;
    return IMPLAUSIBLE;
}

static guint count_entries(const FwpProgram *program, guint32 table)
{
    guint n = 2;

    for (; n < MAX_ENTRIES; n++) {
        guint32 word = entry_at(program, table, n);
        gboolean is_reserved = n >= CHECKSUM_ENTRY && n < CHECKSUM_ENTRY + 4;

        if (fwp_program_body_at(program, table + 4 * n) && !fwp_program_body_at(program, table))
            break;
        if (word != 0 && !is_reserved && !is_handler(program, word))
            break;
    }
    return n;
}

gboolean fwp_find_vector_table(const FwpProgram *program, FwpVectorTable *table)
{
    guint n_segments;
    const FwpSegment *segments = fwp_program_segments(program, &n_segments);
    Evidence best = IMPLAUSIBLE;

    if (fwp_program_machine(program)->machine != EM_ARM)
        return FALSE;
    for (const FwpSegment *segment = segments; segment < segments + n_segments; segment++) {
        guint64 end = segment->address + MIN(segment->n_bytes, LARGEST_BOOT_STAGE);

        for (guint64 at = segment->address; at < end; at = (at | (TABLE_ALIGNMENT - 1)) + 1) {
            Evidence evidence = weigh(program, segment, at);

            if (evidence > best) {
                best = evidence;
                table->address = at;
            }
        }
    }
    if (best == IMPLAUSIBLE)
        return FALSE;
    table->stack_pointer = entry_at(program, table->address, 0);
    table->reset = entry_at(program, table->address, 1);
    table->n_entries = count_entries(program, table->address);
    return TRUE;
}

static char *architectural_name(const FwpProgram *program, guint number)
{
    static const char *const names[FIRST_INTERRUPT] = {
        [1] = "Reset",         [2] = "NMI",        [3] = "HardFault",   [4] = "MemManage",
        [5] = "BusFault",      [6] = "UsageFault", [7] = "SecureFault", [11] = "SVCall",
        [12] = "DebugMonitor", [14] = "PendSV",    [15] = "SysTick",
    };

    if (number >= FIRST_INTERRUPT) {
        guint interrupt = number - FIRST_INTERRUPT;
        const char *name = fwp_device_interrupt_name(fwp_program_device(program), interrupt);

        return name ? g_strdup(name) : g_strdup_printf("IRQ%u", interrupt);
    }
    return names[number] ? g_strdup(names[number]) : g_strdup_printf("Exception%u", number);
}

static gboolean serves_another(const FwpProgram *program, guint number, guint32 handler)
{
    FwpVectorTable table;

    if (!fwp_find_vector_table(program, &table))
        return FALSE;
    for (guint other = 1; other < table.n_entries; other++)
        if (other != number && entry_at(program, table.address, other) == (handler | 1))
            return TRUE;
    return FALSE;
}

char *fwp_exception_name_by_handler(const FwpProgram *program, guint number, guint32 handler)
{
    const FwpBody *body = fwp_program_body_at(program, handler & ~1U);

    if (!body || body->address != (handler & ~1U) || serves_another(program, number, handler))
        return architectural_name(program, number);
    return g_strdup(body->function->name);
}

char *fwp_exception_name(const FwpProgram *program, guint number)
{
    FwpVectorTable table;
    guint32 handler = 0;

    if (fwp_find_vector_table(program, &table) && number < table.n_entries)
        handler = entry_at(program, table.address, number);
    if (!is_handler(program, handler))
        return architectural_name(program, number);
    return fwp_exception_name_by_handler(program, number, handler);
}
