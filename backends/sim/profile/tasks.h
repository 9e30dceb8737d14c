/* Tells tasks apart by their stacks, and tells the tracker of each switch. A task is whatever is
 * resumed with the stack pointer that it was suspended with; the kernel, if known, only names it.
 */
#pragma once

#include "rtos/tasks.h"
#include "sim/engine/observer.h"
#include "sim/profile/stacks.h"
#include "sim/system/memory.h"
#include "store/tracker.h"

typedef struct {
    FwpKey thread;
    guint32 entry;
    guint32 top, lowest; /* the part of its stack that it has been seen to use */
    FwpContext saved;    /* when last interrupted */
    gboolean had_loaded_stack;
    FwpStackUse stack;
} FwpTask;

typedef struct FwpSimTasks FwpSimTasks;

/* Starts the first task at time 0. */
FwpSimTasks *fwp_sim_tasks_new(FwpTasks *kernel, FwpMemory *memory, FwpCore *core,
                               const FwpProgram *program, const FwpContext *start);
void fwp_sim_tasks_free(FwpSimTasks *tasks);

FwpTask *fwp_sim_tasks_current(const FwpSimTasks *tasks);
gboolean fwp_sim_tasks_is_on_own_stack(const FwpSimTasks *tasks, guint32 stack_pointer);

/* Tasks that share a stack show only in the variable that the user named. */
void fwp_sim_tasks_follow_variable(FwpSimTasks *tasks, gint64 time);

/* The last @interrupt ends, and the code at @context goes on. */
void fwp_sim_tasks_resume(FwpSimTasks *tasks, gint64 time, FwpKey interrupt,
                          const FwpContext *context, gboolean was_requested);

/* The running task has loaded the stack pointer, and now leaves for @target by an exit of @kind.
 * TRUE means that this starts a task, so that the tracker has been told of it already. */
gboolean fwp_sim_tasks_follow_stack(FwpSimTasks *tasks, gint64 time, FwpExitKind kind, guint32 from,
                                    const FwpContext *target);
