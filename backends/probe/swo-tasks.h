/* Has a DWT comparator send each write of the task variable on SWO, which dates every switch.
 * All on the run's thread. */
#pragma once

#include "probe/session.h"

typedef struct {
    const FwpVariable *variable; /* NULL when tasks are not followed */
    guint comparator;
} FwpSwoTasks;

/* Takes a comparator that is free, or warns. It stays off. */
gboolean fwp_swo_tasks_prepare(FwpSession *session, FwpSwoTasks *tasks, GError **error);
gboolean fwp_swo_tasks_turn(FwpSession *session, const FwpSwoTasks *tasks, gboolean is_on,
                            GError **error);
