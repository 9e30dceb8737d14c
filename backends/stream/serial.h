/* A serial port that is only listened to. */
#pragma once

#include <glib.h>

/* Gives a descriptor that reads raw 8N1 bytes and sends nothing, not even an echo; or -1. */
int fwp_serial_open(const char *path, guint32 baud, GError **error);
