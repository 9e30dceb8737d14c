/* Serves a machine's semihosting calls: console, exit, time, and files in one folder. It never runs
 * a command, and its time is the machine's own, so that runs repeat. */
#pragma once

#include "sim/machine.h"

typedef struct FwpSemihosting FwpSemihosting;

typedef struct {
    const char *folder;  /* NULL for no files */
    const double *hertz; /* the core's clock, which may change */
    void (*print)(gpointer data, const char *bytes, gsize size);
    gpointer data;
    /* Gets each file as it was before the firmware first read it. May be NULL. */
    void (*keep)(gpointer data, const char *path, GBytes *bytes);
} FwpSemihostingConfig;

/* Becomes @machine's host; free it once the machine has stopped running. */
FwpSemihosting *fwp_semihosting_new(FwpSimMachine *machine, const FwpSemihostingConfig *config,
                                    GError **error);
void fwp_semihosting_free(FwpSemihosting *host);

/* After FWP_STOP_EXIT. An exit for any reason but success has a code of 1 at least. */
int fwp_semihosting_exit_code(const FwpSemihosting *host);
/* The first file that could not be opened for want of a folder, or NULL. */
const char *fwp_semihosting_refused_file(const FwpSemihosting *host);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpSemihosting, fwp_semihosting_free)
