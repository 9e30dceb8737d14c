/* The target's memory, wherever it is: in the simulator or behind a probe. Nothing here writes. */
#pragma once

#include <glib.h>

typedef struct {
    /* Any alignment and size. FALSE when the target refuses or the link is lost. */
    gboolean (*read)(gpointer data, guint64 address, void *bytes, gsize size);
    gpointer data;
} FwpReader;
