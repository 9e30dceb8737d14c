#include "probe/swo-tasks.h"

#include "probe/swo-comparators.h"

#include <glib/gi18n.h>

gboolean fwp_swo_tasks_prepare(FwpSession *session, FwpSwoTasks *tasks, GError **error)
{
    const FwpProbedCore *core = session->target->cores;
    const FwpVariable *variable = fwp_tasks_variable(session->tasks, core->number);

    if (!variable)
        return TRUE;
    if (!fwp_comparator_can_trace(variable) ||
        !fwp_comparator_find(session, 0, fwp_comparator_for_writes(session, variable),
                             &tasks->comparator)) {
        fwp_run_warn(session->run, "swo_tasks",
                     _("no DWT comparator can trace %s, so tasks are not told apart; remove a "
                       "watchpoint, or record without --swo"),
                     variable->name);
        return TRUE;
    }
    tasks->variable = variable;
    return fwp_comparator_aim(session, tasks->comparator, variable->address, error);
}

gboolean fwp_swo_tasks_turn(FwpSession *session, const FwpSwoTasks *tasks, gboolean is_on,
                            GError **error)
{
    return !tasks->variable ||
           fwp_comparator_turn(session, tasks->comparator,
                               is_on ? fwp_comparator_for_writes(session, tasks->variable) : 0,
                               error);
}
