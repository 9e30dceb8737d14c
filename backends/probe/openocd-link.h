/* The link through OpenOCD, and so to every probe that it drives. */
#pragma once

#include "options.h"
#include "probe/link.h"
#include "program/program.h"

FwpLink *fwp_openocd_link_open(const FwpOptions *options, const FwpProgram *program,
                               GCancellable *cancellable, GError **error);
