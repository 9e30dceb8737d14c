/* Records writes to the stimulus ports: text as lines of a log, and the rest as a variable's
 * values. Used on the sink's thread. */
#pragma once

#include "decode/itm.h"
#include "store/sink.h"

typedef enum {
    FWP_ITM_PORT_GUESS,
    FWP_ITM_PORT_TEXT,
    FWP_ITM_PORT_VALUES,
} FwpItmPortUse;

typedef struct FwpItmPorts FwpItmPorts;

#define FWP_ITM_PORT_NAME_SIZE sizeof "port 255"

/* Fills @name, and gives it. */
const char *fwp_itm_name_port(guint8 number, char name[FWP_ITM_PORT_NAME_SIZE]);

/* @uses has an FwpItmPortUse for each port, and outlives the result. */
FwpItmPorts *fwp_itm_ports_new(FwpSink *sink, guint core, const guint8 *uses);
void fwp_itm_ports_free(FwpItmPorts *ports);

/* @thread is the writer, or 0. */
void fwp_itm_ports_write(FwpItmPorts *ports, gint64 time, FwpKey thread,
                         const FwpItmPacket *packet);
/* Records the lines that have not ended. */
void fwp_itm_ports_finish(FwpItmPorts *ports);
