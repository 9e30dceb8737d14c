/* The link to a CMSIS-DAP v2 probe, straight over libusb. */
#pragma once

#include "options.h"
#include "probe/link.h"

/* Reads --serial, --speed, --target-id and --access-port. */
FwpLink *fwp_dap_link_open(const FwpOptions *options, GError **error);
