/* The firmware's 32-bit, little-endian address space.
 *
 * It is one host mapping of 4 GiB, so no address can reach outside it, and a table with a byte of
 * flags for each granule. An aligned access whose flag is set goes straight to the bytes; anything
 * else comes through the functions here. */
#pragma once

#include "sim/system/device.h"

#define FWP_GRANULE_SHIFT 6
/* The table lies just before the bytes. Only its first quarter is used; the rest stays 0. */
#define FWP_GRANULE_TABLE_SIZE (4 << (32 - FWP_GRANULE_SHIFT))

typedef enum {
    FWP_GRANULE_MEMORY = 1 << 0,      /* may be read and executed directly */
    FWP_GRANULE_PLAIN_WRITE = 1 << 1, /* may be written directly */
    FWP_GRANULE_RAM = 1 << 2,
    FWP_GRANULE_WATCHED = 1 << 3,
} FwpGranuleFlags;

typedef struct {
    guint8 *bytes, *granules;
    GPtrArray *devices;     /* the first that holds an address answers for it */
    GHashTable *code;       /* granule → a bit for each halfword that has been translated */
    gboolean code_is_stale; /* some of those have changed */
    gboolean is_debugger;   /* the access under way may write ROM, and clears no flag by reading */
    gboolean is_rom_unlocked; /* the firmware may write ROM */
    guint32 read_lanes;       /* the bits that a device's read is for */
    /* Called after a write near a watched address. */
    void (*on_watched_write)(gpointer data, guint32 address, guint size);
    gpointer watch_data;
} FwpMemory;

FwpMemory *fwp_memory_new(GError **error);
void fwp_memory_free(FwpMemory *memory);

/* Ranges grow to whole granules. RAM wins where the two overlap. ROM starts out erased. */
void fwp_memory_add_rom(FwpMemory *memory, guint32 address, guint64 size);
void fwp_memory_add_ram(FwpMemory *memory, guint32 address, guint64 size);
/* Takes @device, and frees it with g_free(). Memory hides a device at the same address. */
void fwp_memory_add_device(FwpMemory *memory, FwpDevice *device);

/* @size is 1, 2 or 4. FALSE is a bus error. */
gboolean fwp_memory_load(FwpMemory *memory, guint32 address, guint size, guint32 *value);
gboolean fwp_memory_store(FwpMemory *memory, guint32 address, guint size, guint32 value);
/* Any number of bytes, in the widest aligned accesses. */
gboolean fwp_memory_read(FwpMemory *memory, guint32 address, void *bytes, gsize size);
gboolean fwp_memory_write(FwpMemory *memory, guint32 address, const void *bytes, gsize size);

/* Whether the whole range is ROM or RAM. */
gboolean fwp_memory_holds(const FwpMemory *memory, guint32 address, guint64 size);
void fwp_memory_watch(FwpMemory *memory, guint32 address, guint size);
/* Ends every watch in the granule of @address. */
void fwp_memory_unwatch(FwpMemory *memory, guint32 address);

/* Reads a halfword of code; changing it afterwards sets code_is_stale. */
gboolean fwp_memory_fetch(FwpMemory *memory, guint32 address, guint16 *halfword);
void fwp_memory_forget_code(FwpMemory *memory);

static inline gboolean fwp_memory_is_direct(const guint8 *granules, guint32 address, guint size,
                                            FwpGranuleFlags flag)
{
    return address % size == 0 && (granules[address >> FWP_GRANULE_SHIFT] & flag);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpMemory, fwp_memory_free)
