/* Keil RTX5 keeps the running thread in osRtxInfo.thread.run.curr. It often comes as a library with
 * no DWARF, and its assembly code relies on these offsets. */
#include "kernel.h"

#define OFFSET_OF_CURRENT 20
#define OFFSET_OF_IDLE 40
#define OFFSET_OF_NAME 4

static gboolean attach(FwpKernelView *view)
{
    guint64 info, size;

    if (fwp_kernel_add_core(view, "osRtxInfo.thread.run.curr")) {
        fwp_kernel_use_name(view, "name");
        view->hint = fwp_program_find_variable(view->program, "osRtxInfo.thread.idle", NULL);
        return TRUE;
    }
    if (!fwp_program_find_symbol(view->program, "osRtxInfo", &info, &size))
        return FALSE;
    g_ptr_array_add(view->running, fwp_kernel_pointer_at(view, info + OFFSET_OF_CURRENT));
    view->hint = fwp_kernel_pointer_at(view, info + OFFSET_OF_IDLE);
    view->name_kind = FWP_NAME_POINTER;
    view->name_offset = OFFSET_OF_NAME;
    view->name_size = fwp_kernel_pointer_size(view);
    return TRUE;
}

static gboolean identify(FwpKernelView *view, guint core, guint64 value, FwpTaskIdentity *task)
{
    guint64 idle = 0;

    task->is_absent = !value;
    if (task->is_absent)
        return TRUE;
    if ((view->hint && !fwp_kernel_read(view, view->hint, &idle)) ||
        !fwp_kernel_read_name(view, value, &task->name))
        return FALSE;
    task->is_idle = value == idle;
    if (task->is_idle && !task->name)
        task->name = g_strdup("idle");
    return TRUE;
}

const FwpKernel fwp_kernel_rtx5 = {"rtx5", attach, identify};
