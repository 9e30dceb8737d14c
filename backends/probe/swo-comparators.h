/* The DWT's comparators as sources of trace, on the session's first core. Every change is one that
 * fwp_probed_restore() undoes. */
#pragma once

#include "probe/session.h"

/* A packet holds what one store writes. */
gboolean fwp_comparator_can_trace(const FwpVariable *variable);

/* Settings for fwp_comparator_turn(). The second is 0 on a core that cannot do that. */
guint32 fwp_comparator_for_writes(const FwpSession *session, const FwpVariable *variable);
guint32 fwp_comparator_for_instruction(const FwpSession *session);

/* Finds one that is off, is not among the bits of @taken, and is capable of @setting. */
gboolean fwp_comparator_find(const FwpSession *session, guint taken, guint32 setting,
                             guint *number);
gboolean fwp_comparator_aim(FwpSession *session, guint number, guint32 address, GError **error);
/* A @setting of 0 is off. */
gboolean fwp_comparator_turn(FwpSession *session, guint number, guint32 setting, GError **error);
