/* RTT is ring buffers in the target's RAM. Its control block is a 16-byte signature, the numbers of
 * channels to and from the host, then six words for each. The firmware advances the write offset
 * and the host the read offset; the ring is empty when they are equal. */
#include "probe/rtt.h"

#include "base/error.h"

#include <glib/gi18n.h>

#define SIGNATURE "SEGGER RTT"

typedef struct {
    char signature[16];
    guint32 n_up, n_down;
} Header;

typedef struct {
    guint32 name, buffer, size, write_offset, read_offset, flags;
} Ring;

typedef struct {
    FwpByteSource source;
    FwpLink *link;
    guint32 address;
    guint channel;
} Rtt;

static guint32 ring_address(const Rtt *rtt)
{
    return rtt->address + sizeof(Header) + rtt->channel * sizeof(Ring);
}

/* Gives an all-zero ring while the firmware has not set it up, as after a reset. */
static gboolean read_ring(const Rtt *rtt, Ring *ring, GError **error)
{
    Header header;

    *ring = (Ring){0};
    if (!fwp_link_read(rtt->link, 0, rtt->address, &header, sizeof header, error))
        return FALSE;
    if (memcmp(header.signature, SIGNATURE, sizeof SIGNATURE) != 0)
        return TRUE;
    if (rtt->channel >= header.n_up)
        return fwp_fail(error, FWP_ERROR_FAILED,
                        _("the firmware has %u channels, from 0; give another --rtt"), header.n_up);
    if (!fwp_link_read(rtt->link, 0, ring_address(rtt), ring, sizeof *ring, error))
        return FALSE;
    if (ring->write_offset >= ring->size || ring->read_offset >= ring->size)
        *ring = (Ring){0};
    return TRUE;
}

static gssize take_bytes(const Rtt *rtt, guint8 *buffer, gsize size, GError **error)
{
    Ring ring, after;

    if (!read_ring(rtt, &ring, error))
        return -1;

    guint32 end = ring.write_offset >= ring.read_offset ? ring.write_offset : ring.size;
    guint32 n_bytes = MIN(size, end - ring.read_offset);

    if (!n_bytes)
        return 0;
    if (!fwp_link_read(rtt->link, 0, ring.buffer + ring.read_offset, buffer, n_bytes, error) ||
        !read_ring(rtt, &after, error))
        return -1;
    /* A reset or an overwrite has moved the ring under the read. */
    if (after.size != ring.size || after.read_offset != ring.read_offset)
        return 0;
    return fwp_link_write_word(rtt->link, 0, ring_address(rtt) + G_STRUCT_OFFSET(Ring, read_offset),
                               (ring.read_offset + n_bytes) % ring.size, error)
               ? (gssize)n_bytes
               : -1;
}

/* A target that sleeps or resets is only silent. */
static gssize read_channel(FwpByteSource *source, guint8 *buffer, gsize size, GError **error)
{
    g_autoptr(GError) cause = NULL;
    gssize n_read = take_bytes((Rtt *)source, buffer, size, &cause);

    if (n_read < 0 && !g_error_matches(cause, FWP_LINK_ERROR, FWP_LINK_ERROR_WAIT) &&
        !g_error_matches(cause, FWP_LINK_ERROR, FWP_LINK_ERROR_SILENT)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return -1;
    }
    if (n_read <= 0)
        g_usleep(G_TIME_SPAN_MILLISECOND);
    return MAX(n_read, 0);
}

static void free_channel(FwpByteSource *source)
{
    g_free(source);
}

FwpByteSource *fwp_rtt_source_new(FwpLink *link, guint32 address, guint channel)
{
    Rtt *rtt = g_new(Rtt, 1);

    *rtt = (Rtt){{read_channel, free_channel, .is_live = TRUE}, link, address, channel};
    return &rtt->source;
}
