#include "sim/system/unknown-peripherals.h"

#define MAX_TOUCHED 65536

typedef struct {
    FwpDevice device;
    FwpMemory *memory;
    GHashTable *touched;
} Peripherals;

/* Anywhere else, an access is more likely a stray pointer, and faults. */
static const struct {
    guint32 address, size;
} usual_places[] = {
    {0x10000000, 0x2000},     /* factory information on nRF5 */
    {0x1ff00000, 0x100000},   /* and on STM32 */
    {0x40000000, 0x20000000}, /* the architecture's peripheral region */
    {0xa0000000, 0x2000},     /* external memory controllers */
    {0xd0000000, 0x1000},     /* single-cycle I/O on RP2040 */
    {0xe0000000, 0x100000},   /* the private peripheral bus */
    {0xf0000000, 0x4000},     /* ROM tables and vendors' system registers */
};

static guint32 *touch(FwpDevice *device, guint32 offset)
{
    Peripherals *peripherals = (Peripherals *)device;
    guint32 address = device->address + offset;

    if (!peripherals->memory->is_debugger && g_hash_table_size(peripherals->touched) < MAX_TOUCHED)
        g_hash_table_add(peripherals->touched, GUINT_TO_POINTER(address));
    return (guint32 *)(peripherals->memory->bytes + address);
}

static gboolean read_back(FwpDevice *device, guint32 offset, guint32 *value)
{
    *value = *touch(device, offset);
    return TRUE;
}

static gboolean keep(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    guint32 *word = touch(device, offset);

    *word = fwp_merge_lanes(*word, value, lanes);
    return TRUE;
}

void fwp_add_unknown_peripherals(FwpMemory *memory, GHashTable *touched)
{
    for (guint i = 0; i < G_N_ELEMENTS(usual_places); i++) {
        Peripherals *peripherals = g_new(Peripherals, 1);

        *peripherals = (Peripherals){
            {usual_places[i].address, usual_places[i].size, read_back, keep}, memory, touched};
        fwp_memory_add_device(memory, &peripherals->device);
    }
}
