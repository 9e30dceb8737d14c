/* A CMSIS-DAP probe's firmware, with eight buffers. The cores run as its wire takes time: 46 clocks
 * a transfer, and one more transfer to fetch the last of a series of posted reads. */
#pragma once

#include "chip.h"

#define DAP_MAX_PACKET 512

typedef struct {
    Chip chip;
    guint32 hertz, swo_baud;
    gboolean is_capturing, has_posted_read;
    double seconds; /* that the current command has taken */
} Dap;

guint dap_packet_size(const Dap *dap);
/* Gives the size of the @answer, which must be zeroed. */
gsize dap_execute(Dap *dap, const guint8 *command, guint8 *answer);
