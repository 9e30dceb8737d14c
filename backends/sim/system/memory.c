#include "sim/system/memory.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/mman.h>

#define SPACE_SIZE (G_GUINT64_CONSTANT(1) << 32)
#define GRANULE_SIZE (1U << FWP_GRANULE_SHIFT)
#define MAPPING_SIZE (FWP_GRANULE_TABLE_SIZE + SPACE_SIZE)
#define ERASED 0xff

FwpMemory *fwp_memory_new(GError **error)
{
    guint8 *mapping = MAP_FAILED;

    errno = ENOMEM;
    if (MAPPING_SIZE <= G_MAXSIZE)
        mapping = mmap(NULL, (gsize)MAPPING_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) {
        fwp_fail(error, FWP_ERROR_FAILED,
                 _("cannot reserve 4 GiB of addresses for the simulator (%s); use a 64-bit system "
                   "with no “ulimit -v”"),
                 g_strerror(errno));
        return NULL;
    }

    FwpMemory *memory = g_new0(FwpMemory, 1);
    memory->granules = mapping;
    memory->bytes = mapping + FWP_GRANULE_TABLE_SIZE;
    memory->devices = g_ptr_array_new_with_free_func(g_free);
    memory->code = g_hash_table_new(NULL, NULL);
    return memory;
}

void fwp_memory_free(FwpMemory *memory)
{
    munmap(memory->granules, (gsize)MAPPING_SIZE);
    g_ptr_array_unref(memory->devices);
    g_hash_table_unref(memory->code);
    g_free(memory);
}

static guint32 granule_of(guint32 address)
{
    return address >> FWP_GRANULE_SHIFT;
}

static guint32 granule_after(guint32 address, guint64 size)
{
    guint64 end = MIN(address + MIN(size, SPACE_SIZE), SPACE_SIZE);

    return size == 0 ? 0 : (end + GRANULE_SIZE - 1) >> FWP_GRANULE_SHIFT;
}

void fwp_memory_add_rom(FwpMemory *memory, guint32 address, guint64 size)
{
    for (guint32 i = granule_of(address), end = granule_after(address, size); i < end; i++) {
        if (!memory->granules[i])
            memset(memory->bytes + (gsize)i * GRANULE_SIZE, ERASED, GRANULE_SIZE);
        memory->granules[i] |= FWP_GRANULE_MEMORY;
    }
}

void fwp_memory_add_ram(FwpMemory *memory, guint32 address, guint64 size)
{
    for (guint32 i = granule_of(address), end = granule_after(address, size); i < end; i++)
        memory->granules[i] |= FWP_GRANULE_MEMORY | FWP_GRANULE_RAM | FWP_GRANULE_PLAIN_WRITE;
}

void fwp_memory_add_device(FwpMemory *memory, FwpDevice *device)
{
    device->due = FWP_NEVER;
    g_ptr_array_add(memory->devices, device);
}

void fwp_memory_watch(FwpMemory *memory, guint32 address, guint size)
{
    for (guint32 i = granule_of(address), end = granule_after(address, size); i < end; i++)
        memory->granules[i] =
            (memory->granules[i] | FWP_GRANULE_WATCHED) & ~FWP_GRANULE_PLAIN_WRITE;
}

gboolean fwp_memory_holds(const FwpMemory *memory, guint32 address, guint64 size)
{
    if (size > SPACE_SIZE - address)
        return FALSE;
    for (guint32 i = granule_of(address), end = granule_after(address, size); i < end; i++)
        if (!(memory->granules[i] & FWP_GRANULE_MEMORY))
            return FALSE;
    return TRUE;
}

static guint32 code_in_granule(const FwpMemory *memory, guint32 address)
{
    gpointer key = GUINT_TO_POINTER(granule_of(address));

    return GPOINTER_TO_UINT(g_hash_table_lookup(memory->code, key));
}

void fwp_memory_unwatch(FwpMemory *memory, guint32 address)
{
    guint8 *flags = &memory->granules[granule_of(address)];

    *flags &= ~FWP_GRANULE_WATCHED;
    if ((*flags & FWP_GRANULE_RAM) && !code_in_granule(memory, address))
        *flags |= FWP_GRANULE_PLAIN_WRITE;
}

static guint32 halfword_bit(guint32 address)
{
    return 1U << (address % GRANULE_SIZE / 2);
}

gboolean fwp_memory_fetch(FwpMemory *memory, guint32 address, guint16 *halfword)
{
    if (!fwp_memory_is_direct(memory->granules, address, sizeof *halfword, FWP_GRANULE_MEMORY))
        return FALSE;
    memcpy(halfword, memory->bytes + address, sizeof *halfword);
    memory->granules[granule_of(address)] &= ~FWP_GRANULE_PLAIN_WRITE;
    g_hash_table_insert(memory->code, GUINT_TO_POINTER(granule_of(address)),
                        GUINT_TO_POINTER(code_in_granule(memory, address) | halfword_bit(address)));
    return TRUE;
}

void fwp_memory_forget_code(FwpMemory *memory)
{
    GHashTableIter iterator;
    gpointer granule;

    g_hash_table_iter_init(&iterator, memory->code);
    while (g_hash_table_iter_next(&iterator, &granule, NULL)) {
        guint8 *flags = &memory->granules[GPOINTER_TO_UINT(granule)];

        if ((*flags & (FWP_GRANULE_RAM | FWP_GRANULE_WATCHED)) == FWP_GRANULE_RAM)
            *flags |= FWP_GRANULE_PLAIN_WRITE;
    }
    g_hash_table_remove_all(memory->code);
    memory->code_is_stale = FALSE;
}

static FwpDevice *find_device(const FwpMemory *memory, guint32 address, guint size)
{
    if (address % 4 + size > 4)
        return NULL;
    for (guint i = 0; i < memory->devices->len; i++) {
        FwpDevice *device = memory->devices->pdata[i];

        if (address - device->address < device->size)
            return device;
    }
    return NULL;
}

static guint32 size_mask(guint size)
{
    return G_MAXUINT32 >> (32 - 8 * size);
}

gboolean fwp_memory_load(FwpMemory *memory, guint32 address, guint size, guint32 *value)
{
    *value = 0;
    if (fwp_memory_holds(memory, address, size)) {
        memcpy(value, memory->bytes + address, size);
        return TRUE;
    }

    FwpDevice *device = find_device(memory, address, size);
    memory->read_lanes = size_mask(size) << (address % 4 * 8);
    if (!device || !device->read(device, (address - device->address) & ~3U, value))
        return FALSE;
    *value = (*value >> (address % 4 * 8)) & size_mask(size);
    return TRUE;
}

static gboolean store_in_memory(FwpMemory *memory, guint32 address, guint size, guint32 value)
{
    guint first = memory->granules[granule_of(address)];
    guint last = memory->granules[granule_of(address + size - 1)];

    if (!(first & last & FWP_GRANULE_RAM) && !memory->is_debugger && !memory->is_rom_unlocked)
        return FALSE;
    for (guint32 at = address; at - address < size; at++, value >>= 8) {
        if (!(first & last & FWP_GRANULE_PLAIN_WRITE) && memory->bytes[at] != (guint8)value &&
            (code_in_granule(memory, at) & halfword_bit(at)))
            memory->code_is_stale = TRUE;
        memory->bytes[at] = value;
    }
    if ((first | last) & FWP_GRANULE_WATCHED)
        memory->on_watched_write(memory->watch_data, address, size);
    return TRUE;
}

gboolean fwp_memory_store(FwpMemory *memory, guint32 address, guint size, guint32 value)
{
    if (size == 4 && fwp_memory_is_direct(memory->granules, address, 4, FWP_GRANULE_PLAIN_WRITE)) {
        memcpy(memory->bytes + address, &value, sizeof value);
        return TRUE;
    }
    if (fwp_memory_holds(memory, address, size))
        return store_in_memory(memory, address, size, value);

    FwpDevice *device = find_device(memory, address, size);
    guint shift = address % 4 * 8;
    return device && device->write(device, (address - device->address) & ~3U,
                                   (value & size_mask(size)) << shift, size_mask(size) << shift);
}

static guint widest_access(guint32 address, gsize size)
{
    if (address % 4 == 0 && size >= 4)
        return 4;
    return address % 2 == 0 && size >= 2 ? 2 : 1;
}

/* For a few bytes, such as an exception's frame. */
static gboolean is_short_and_plain(const FwpMemory *memory, guint32 address, gsize size,
                                   FwpGranuleFlags flag)
{
    return size - 1 < GRANULE_SIZE && size <= SPACE_SIZE - address &&
           (memory->granules[granule_of(address)] &
            memory->granules[granule_of(address + size - 1)] & flag);
}

gboolean fwp_memory_read(FwpMemory *memory, guint32 address, void *bytes, gsize size)
{
    if (is_short_and_plain(memory, address, size, FWP_GRANULE_MEMORY)) {
        memcpy(bytes, memory->bytes + address, size);
        return TRUE;
    }
    for (gsize done = 0; done < size;) {
        guint width = widest_access(address + done, size - done);
        guint32 value;

        if (!fwp_memory_load(memory, address + done, width, &value))
            return FALSE;
        memcpy((guint8 *)bytes + done, &value, width);
        done += width;
    }
    return TRUE;
}

gboolean fwp_memory_write(FwpMemory *memory, guint32 address, const void *bytes, gsize size)
{
    if (is_short_and_plain(memory, address, size, FWP_GRANULE_PLAIN_WRITE)) {
        memcpy(memory->bytes + address, bytes, size);
        return TRUE;
    }
    for (gsize done = 0; done < size;) {
        guint width = widest_access(address + done, size - done);
        guint32 value = 0;

        memcpy(&value, (const guint8 *)bytes + done, width);
        if (!fwp_memory_store(memory, address + done, width, value))
            return FALSE;
        done += width;
    }
    return TRUE;
}
