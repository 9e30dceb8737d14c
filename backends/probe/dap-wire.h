/* Brings up the SWD wire behind a CMSIS-DAP probe, and finds the chip's memory access ports. Every
 * call needs the probe to have nothing in flight. */
#pragma once

#include "probe/dap-usb.h"

typedef struct {
    guint32 target_id;   /* that selects it on a multi-drop wire, or 0 */
    guint32 power_state; /* the requests as they were found */
} FwpDebugPort;

typedef struct {
    guint32 target_id;
    guint number;
    guint32 control;  /* CSW, less the width and the increment */
    gboolean is_open; /* CSW says that it may reach memory */
    gboolean is_ahb;  /* as those of Cortex-M cores are */
} FwpAccessPort;

typedef struct {
    FwpDapUsb *usb;
    GArray *debug_ports, *access_ports;
} FwpDapWire;

/* Takes @usb. With no @target_ids, tries a plain wire and then an RP2040's. */
FwpDapWire *fwp_dap_wire_new(FwpDapUsb *usb, guint32 hertz, const GArray *target_ids,
                             GError **error);
/* Puts the power requests back. */
void fwp_dap_wire_free(FwpDapWire *wire);

/* After a failed transfer: clears the errors of every debug port, and powers it up again. */
gboolean fwp_dap_wire_recover(FwpDapWire *wire, gboolean was_busy, GError **error);

/* Makes the command that turns a multi-drop wire to @target_id. A read of DP_IDR must follow. */
gsize fwp_dap_encode_selection(guint8 *command, guint32 target_id);
/* FALSE unless @ack is DAP_ACK_OK. */
gboolean fwp_dap_check_ack(guint8 ack, GError **error);
