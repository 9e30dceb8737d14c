/* A CMSIS-DAP v2 probe as a pipe of commands, with as many in flight as it has buffers. One thread
 * uses it. Once a call has failed with FWP_LINK_ERROR_GONE, every later one does. */
#pragma once

#include "probe/link.h"

#define FWP_DAP_MAX_PACKET 1024

typedef struct {
    char *name;
    char *serial; /* may be empty */
    gboolean is_version_1;
    char *problem; /* why it cannot be used and what to do, translated; or NULL */
} FwpProbeInfo;

/* Of FwpProbeInfo. Sends the probes no command. The caller frees it. */
GPtrArray *fwp_dap_list_probes(void);

typedef struct FwpDapUsb FwpDapUsb;

/* With no @serial, there must be only one probe. */
FwpDapUsb *fwp_dap_usb_open(const char *serial, GError **error);
void fwp_dap_usb_close(FwpDapUsb *usb);

const FwpProbeInfo *fwp_dap_usb_info(const FwpDapUsb *usb);
guint fwp_dap_usb_packet_size(const FwpDapUsb *usb);
guint fwp_dap_usb_packet_count(const FwpDapUsb *usb);

/* Needs fewer than the packet count in flight. A failure shows when the answer is due. */
void fwp_dap_usb_send(FwpDapUsb *usb, const guint8 *command, gsize size);
/* The answer to the oldest command, padded with zeros to the packet size, until the next call. */
const guint8 *fwp_dap_usb_receive(FwpDapUsb *usb, gsize *size, GError **error);
/* Both, with nothing in flight. */
const guint8 *fwp_dap_usb_call(FwpDapUsb *usb, const guint8 *command, gsize size, GError **error);

#define FWP_BYTES(...) (const guint8[]){__VA_ARGS__}, sizeof((const guint8[]){__VA_ARGS__})
#define FWP_LE16(value) (guint8)(value), (guint8)((value) >> 8)
#define FWP_LE32(value) FWP_LE16(value), FWP_LE16((value) >> 16)

static inline guint fwp_le16(const guint8 *bytes)
{
    return bytes[0] | bytes[1] << 8;
}

static inline guint32 fwp_le32(const guint8 *bytes)
{
    return fwp_le16(bytes) | fwp_le16(bytes + 2) << 16;
}
