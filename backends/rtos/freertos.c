/* FreeRTOS keeps the running task in pxCurrentTCB; an SMP build has the array pxCurrentTCBs, and
 * older ESP-IDF makes an array of the first. It is set as tasks are created, before any runs. */
#include "kernel.h"

/* With no MPU and no list checks: the stack pointer, two list items, the priority and the stack. */
#define WORDS_BEFORE_NAME 13
#define DEFAULT_NAME_SIZE 16

static gboolean attach(FwpKernelView *view)
{
    if (!fwp_kernel_add_cores(view, "pxCurrentTCBs") && !fwp_kernel_add_cores(view, "pxCurrentTCB"))
        return FALSE;
    if (!view->block) {
        view->name_kind = FWP_NAME_INLINE;
        view->name_offset = (guint64)WORDS_BEFORE_NAME * fwp_kernel_pointer_size(view);
        view->name_size = DEFAULT_NAME_SIZE;
    }
    fwp_kernel_use_name(view, "pcTaskName");
    view->hint = fwp_program_find_variable(view->program, "xSchedulerRunning", NULL);
    return TRUE;
}

/* The idle task's name is configurable, but its handle is kept. */
static gboolean has_idle_handle(const FwpKernelView *view, guint64 value)
{
    guint64 address, size, handle, step = fwp_kernel_pointer_size(view);

    if (!fwp_program_find_symbol(view->program, "xIdleTaskHandles", &address, &size) &&
        !fwp_program_find_symbol(view->program, "xIdleTaskHandle", &address, &size))
        return FALSE;
    for (guint core = 0; core < view->running->len; core++) {
        g_autoptr(FwpVariable) variable = fwp_kernel_pointer_at(view, address + core * step);

        if (fwp_kernel_read(view, variable, &handle) && handle == value)
            return TRUE;
    }
    return FALSE;
}

static gboolean identify(FwpKernelView *view, guint core, guint64 value, FwpTaskIdentity *task)
{
    guint64 is_started = TRUE;

    if (value && view->hint && !fwp_kernel_read(view, view->hint, &is_started))
        return FALSE;
    task->is_absent = !value || !is_started;
    if (task->is_absent)
        return TRUE;
    if (!fwp_kernel_read_name(view, value, &task->name))
        return FALSE;
    task->is_idle = fwp_name_is_idle(task->name) || has_idle_handle(view, value);
    return TRUE;
}

const FwpKernel fwp_kernel_freertos = {"freertos", attach, identify};
