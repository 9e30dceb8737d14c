#include "probe/swo-tasks.h"

#include "probe/cortex-m.h"

#include <glib/gi18n.h>

#define COMPARATOR(number) (0xE0001020U + 16 * (number))
#define COMPARATOR_MASK(number) (COMPARATOR(number) + 4)
#define COMPARATOR_FUNCTION(number) (COMPARATOR(number) + 8)
#define N_TRACING_COMPARATORS 4
#define COMPARATOR_COUNT_SHIFT 28

#define FUNCTION_MATCH 0xFU
#define FUNCTION_SETTINGS 0xDBFU
#define FUNCTION_WRITTEN_VALUE 0xDU
#define FUNCTION_V8_TRACE (2U << 4)
#define FUNCTION_V8_SIZE_SHIFT 10

static gboolean is_version_8(const FwpProbedCore *core)
{
    return (core->cpuid >> 12 & 0xF) == 0xD;
}

/* A packet holds what one store writes. */
static gboolean is_written_at_once(const FwpVariable *variable)
{
    return (variable->size == 1 || variable->size == 2 || variable->size == 4) &&
           variable->address % variable->size == 0;
}

/* From the last, since debuggers take theirs from the first. */
static gboolean find_free_comparator(const FwpProbedCore *core, guint *number)
{
    guint32 control = 0, function = 0;

    fwp_link_read_word(core->link, core->number, DWT_CTRL, &control, NULL);
    for (guint left = MIN(control >> COMPARATOR_COUNT_SHIFT, N_TRACING_COMPARATORS); left; left--) {
        *number = left - 1;
        if (fwp_link_read_word(core->link, core->number, COMPARATOR_FUNCTION(*number), &function,
                               NULL) &&
            !(function & FUNCTION_MATCH))
            return TRUE;
    }
    return FALSE;
}

gboolean fwp_swo_tasks_prepare(FwpSession *session, FwpSwoTasks *tasks, GError **error)
{
    const FwpProbedCore *core = session->target->cores;
    const FwpVariable *variable = fwp_tasks_variable(session->tasks, core->number);

    if (!variable)
        return TRUE;
    if (!is_written_at_once(variable) || !find_free_comparator(core, &tasks->comparator)) {
        fwp_run_warn(session->run, "swo_tasks",
                     _("no DWT comparator can trace %s, so tasks are not told apart; remove a "
                       "watchpoint, or record without --swo"),
                     variable->name);
        return TRUE;
    }
    tasks->variable = variable;
    return fwp_probed_change(session->target, core->number, COMPARATOR(tasks->comparator), ~0U,
                             variable->address, error) &&
           (is_version_8(core) ||
            fwp_probed_change(session->target, core->number, COMPARATOR_MASK(tasks->comparator),
                              ~0U, 0, error));
}

gboolean fwp_swo_tasks_turn(FwpSession *session, const FwpSwoTasks *tasks, gboolean is_on,
                            GError **error)
{
    const FwpProbedCore *core = session->target->cores;
    guint32 function = FUNCTION_WRITTEN_VALUE;

    if (!tasks->variable)
        return TRUE;
    if (is_version_8(core))
        function |= FUNCTION_V8_TRACE | tasks->variable->size / 2 << FUNCTION_V8_SIZE_SHIFT;
    return fwp_probed_change(session->target, core->number, COMPARATOR_FUNCTION(tasks->comparator),
                             FUNCTION_SETTINGS, is_on ? function : 0, error);
}
