/* Each word of an alias region stands for one bit of the megabyte that lies 32 MiB below it. */
#include "sim/arm/arm.h"

#define ALIAS_SIZE 0x2000000

static FwpMemory *memory_of(FwpDevice *device)
{
    return ((FwpArmDevice *)device)->arm->cpu.memory;
}

static guint32 byte_of(const FwpDevice *device, guint32 offset)
{
    return device->address - ALIAS_SIZE + offset / 32;
}

static gboolean alias_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    gboolean is_read = fwp_memory_load(memory_of(device), byte_of(device, offset), 1, value);

    *value = (*value >> (offset / 4 % 8)) & 1;
    return is_read;
}

static gboolean alias_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    guint32 address = byte_of(device, offset);
    guint bit = offset / 4 % 8;
    guint32 byte;

    return fwp_memory_load(memory_of(device), address, 1, &byte) &&
           fwp_memory_store(memory_of(device), address, 1,
                            fwp_merge_lanes(byte, value << bit, 1U << bit));
}

void fwp_arm_add_bit_bands(FwpArm *arm)
{
    static const guint32 aliases[] = {0x22000000, 0x42000000};

    for (guint i = 0; i < G_N_ELEMENTS(aliases); i++)
        fwp_arm_add_device(arm, (FwpDevice){aliases[i], ALIAS_SIZE, alias_read, alias_write},
                           sizeof(FwpArmDevice));
}
