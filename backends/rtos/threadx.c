/* ThreadX keeps the running thread in _tx_thread_current_ptr, an array in SMP builds. It has no
 * idle thread: the pointer is null while the scheduler waits, and also during initialisation. */
#include "kernel.h"

#define WORDS_BEFORE_NAME 10
/* _tx_thread_system_state counts nested interrupts, but is at least this until the kernel runs. */
#define INITIALISING 0xF0F0F0F0U

static gboolean attach(FwpKernelView *view)
{
    if (!fwp_kernel_add_cores(view, "_tx_thread_current_ptr"))
        return FALSE;
    if (!view->block) {
        view->name_kind = FWP_NAME_POINTER;
        view->name_size = fwp_kernel_pointer_size(view);
        view->name_offset = WORDS_BEFORE_NAME * view->name_size;
    }
    fwp_kernel_use_name(view, "tx_thread_name");
    view->hint = fwp_program_find_variable(view->program, "_tx_thread_system_state:u32", NULL);
    return TRUE;
}

static gboolean identify(FwpKernelView *view, guint core, guint64 value, FwpTaskIdentity *task)
{
    guint64 state = 0;

    if (value)
        return fwp_kernel_read_name(view, value, &task->name);
    if (view->hint && !fwp_kernel_read(view, view->hint, &state))
        return FALSE;
    task->is_absent = state >= INITIALISING;
    task->is_idle = TRUE;
    task->name = g_strdup("idle");
    return TRUE;
}

const FwpKernel fwp_kernel_threadx = {"threadx", attach, identify};
