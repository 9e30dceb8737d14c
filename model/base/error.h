/* The one error domain. A message is a single translated line: the cause, then the way out. */
#pragma once

#include <glib.h>

#define FWP_ERROR (fwp_error_quark())

typedef enum {
    FWP_ERROR_FAILED,
    FWP_ERROR_USAGE,      /* an option is missing, unknown or malformed */
    FWP_ERROR_FIRMWARE,   /* the firmware faulted or exited with an error; its recording is whole */
    FWP_ERROR_LIMIT,      /* a comparison or a budget failed */
    FWP_ERROR_INCOMPLETE, /* the input can be read once the user gives what the message names */
} FwpError;

GQuark fwp_error_quark(void);

/* Sets @error and returns FALSE, so that a check fails in one statement. */
gboolean fwp_fail(GError **error, FwpError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a system call on @path that has just set errno. */
gboolean fwp_fail_on_file(GError **error, const char *path);
