/* A block of memory-mapped registers. Embed this first in the device's own struct. */
#pragma once

#include <glib.h>

#define FWP_NEVER G_MAXINT64

typedef struct FwpDevice FwpDevice;

struct FwpDevice {
    guint32 address, size;
    /* These work on whole words: @offset is a multiple of 4, and @lanes has the bits of the bytes
     * that are written, outside which @value is 0. FALSE is a bus error. */
    gboolean (*read)(FwpDevice *device, guint32 offset, guint32 *value);
    gboolean (*write)(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes);
    /* Called at the time given to fwp_cpu_schedule(). May be NULL. */
    void (*fire)(FwpDevice *device);
    gint64 due;
};

static inline guint32 fwp_merge_lanes(guint32 old, guint32 value, guint32 lanes)
{
    return (old & ~lanes) | (value & lanes);
}
