/* A Cortex-M's hardware breakpoints, and a clock of its cycles that leaves their halts out. Used on
 * the run's thread. */
#pragma once

#include "probe/session.h"

typedef struct FwpBreakpoints FwpBreakpoints;

typedef struct {
    gint64 time;      /* in cycles */
    gboolean has_gap; /* the time since the last look is unknown, or a halt may have been missed */
    gboolean is_hit;  /* the core waits for fwp_breakpoints_go_on(), and the rest is filled in */
    guint32 pc;
    guint exception; /* 0 in thread mode */
} FwpBreakpointLook;

/* For the session's first core. @fixed, of guint32, are set all along, and at least @n_spare more
 * must be left. Nothing halts until fwp_breakpoints_arm(). */
FwpBreakpoints *fwp_breakpoints_new(FwpSession *session, const GArray *fixed, guint n_spare,
                                    GError **error);
/* Clears them, and lets the core go if one holds it. */
void fwp_breakpoints_free(FwpBreakpoints *self);

gboolean fwp_breakpoints_arm(FwpBreakpoints *self, GError **error);
/* Call it at least once for each wrap of the 32-bit cycle counter. */
gboolean fwp_breakpoints_look(FwpBreakpoints *self, FwpBreakpointLook *look, GError **error);

/* These are for a core that has hit one. */
gboolean fwp_breakpoints_read_call(FwpBreakpoints *self, guint32 *stack_pointer,
                                   guint32 *link_register, GError **error);
/* Makes @addresses, of guint32, the ones beside the fixed. FALSE if they cannot all be set. */
gboolean fwp_breakpoints_choose(FwpBreakpoints *self, const GArray *addresses);
gboolean fwp_breakpoints_go_on(FwpBreakpoints *self, GError **error);
