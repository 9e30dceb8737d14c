/* The backends that sample a running board. */
#pragma once

#include "backend.h"
#include "probe/link.h"

extern const FwpBackend fwp_openocd_backend, fwp_cmsis_dap_backend;
/* No backend, but the options of both that say how to reach a target, for the doctor. */
extern const FwpBackend fwp_probe_connection;

/* Opens the link of @backend, which is one of the first two. */
FwpLink *fwp_probe_open_link(const FwpBackend *backend, const FwpOptions *options,
                             const FwpProgram *program, GCancellable *cancellable, GError **error);
