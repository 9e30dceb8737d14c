/* The ends of regions as the DWT traces them. All on the run's thread. */
#pragma once

#include "decode/itm-recorder.h"
#include "probe/session.h"

/* Gives a comparator of @config to each end that needs one. They stay off. @variables keeps what
 * @config points to. */
gboolean fwp_swo_ends_prepare(FwpSession *session, FwpItmConfig *config, GPtrArray *variables,
                              GError **error);
gboolean fwp_swo_ends_start(FwpSession *session, const FwpItmConfig *config, GError **error);
