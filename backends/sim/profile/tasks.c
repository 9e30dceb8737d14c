#include "sim/profile/tasks.h"

#define MAX_TASKS 1024 /* any more are counted with the last */

struct FwpSimTasks {
    FwpCore *core;
    const FwpProgram *program;
    FwpTasks *kernel;
    FwpMemory *memory;
    gboolean follows_variable;
    guint64 value; /* of the kernel's variable, when last read */
    GPtrArray *all;
    FwpTask *current;
    FwpKey thread; /* that the tracker was last told of */
};

static FwpTask *add_task(FwpSimTasks *tasks, FwpKey thread, const FwpContext *start)
{
    FwpTask *task = g_new(FwpTask, 1);

    *task = (FwpTask){thread, start->pc, start->stack_pointer, start->stack_pointer};
    g_ptr_array_add(tasks->all, task);
    return task;
}

static guint64 read_variable(const FwpSimTasks *tasks)
{
    const FwpVariable *variable = fwp_tasks_variable(tasks->kernel, 0);

    if (!variable || !fwp_memory_holds(tasks->memory, variable->address, variable->size))
        return 0;
    return fwp_variable_decode(variable, tasks->memory->bytes + variable->address);
}

/* A task that the kernel does not know is called after the function that it starts in. */
static void name_task(FwpSimTasks *tasks, FwpTask *task)
{
    const FwpBody *body = fwp_program_body_at(tasks->program, task->entry);
    const char *entry = body ? body->function->name : NULL;

    tasks->value = read_variable(tasks);
    fwp_tasks_expire(tasks->kernel);

    FwpKey thread =
        fwp_tasks_find(tasks->kernel, 0, tasks->value, tasks->follows_variable ? NULL : entry);

    if (thread || tasks->follows_variable) {
        task->thread = thread ? thread : fwp_tasks_main(tasks->kernel);
    } else if (!task->thread) {
        g_autofree char *address = g_strdup_printf("0x%08x", task->entry);

        task->thread = fwp_tasks_add(tasks->kernel, entry ? entry : address);
    }
}

static void tell_tracker(FwpSimTasks *tasks, gint64 time, FwpTask *task, gboolean pre_empted)
{
    if (task->thread != tasks->thread)
        fwp_core_switch_task(tasks->core, time, task->thread, pre_empted);
    tasks->current = task;
    tasks->thread = task->thread;
}

static void switch_to(FwpSimTasks *tasks, gint64 time, FwpTask *task, gboolean pre_empted)
{
    if (task != tasks->current || (tasks->follows_variable && read_variable(tasks) != tasks->value))
        name_task(tasks, task);
    tell_tracker(tasks, time, task, pre_empted);
}

void fwp_sim_tasks_follow_variable(FwpSimTasks *tasks, gint64 time)
{
    switch_to(tasks, time, tasks->current, FALSE);
}

FwpSimTasks *fwp_sim_tasks_new(FwpTasks *kernel, FwpMemory *memory, FwpCore *core,
                               const FwpProgram *program, const FwpContext *start)
{
    FwpSimTasks *tasks = g_new(FwpSimTasks, 1);

    *tasks = (FwpSimTasks){core,
                           program,
                           kernel,
                           memory,
                           fwp_tasks_is_named_by_user(kernel),
                           .all = g_ptr_array_new_with_free_func(g_free)};
    tasks->value = read_variable(tasks);
    tell_tracker(tasks, 0, add_task(tasks, fwp_tasks_main(kernel), start), FALSE);
    fwp_core_call(core, 0, start->pc, 0, start->stack_pointer);
    return tasks;
}

void fwp_sim_tasks_free(FwpSimTasks *tasks)
{
    g_ptr_array_unref(tasks->all);
    g_free(tasks);
}

FwpTask *fwp_sim_tasks_current(const FwpSimTasks *tasks)
{
    return tasks->current;
}

static gboolean is_function_entry(const FwpSimTasks *tasks, guint32 address)
{
    const FwpBody *body = fwp_program_body_at(tasks->program, address);

    return body && body->address == address;
}

static gboolean was_saved_as(const FwpTask *task, const FwpContext *context)
{
    return task->saved.stack_pointer == context->stack_pointer && task->saved.pc == context->pc;
}

static gboolean holds(const FwpTask *task, guint32 stack_pointer)
{
    return stack_pointer >= task->lowest && stack_pointer <= task->top;
}

static FwpTask *find_saved(const FwpSimTasks *tasks, const FwpContext *context)
{
    if (was_saved_as(tasks->current, context))
        return tasks->current;
    for (guint i = tasks->all->len; i-- > 0;)
        if (was_saved_as(tasks->all->pdata[i], context))
            return tasks->all->pdata[i];
    return NULL;
}

/* One stack may be an array in another, or a later use of the same memory; the newer wins. */
static FwpTask *find_owner(const FwpSimTasks *tasks, guint32 stack_pointer)
{
    for (guint i = tasks->all->len; i-- > 0;)
        if (holds(tasks->all->pdata[i], stack_pointer))
            return tasks->all->pdata[i];
    return NULL;
}

gboolean fwp_sim_tasks_is_on_own_stack(const FwpSimTasks *tasks, guint32 stack_pointer)
{
    return find_owner(tasks, stack_pointer) == tasks->current;
}

/* The same function on the same stack is the same task, started again. */
static FwpTask *find_or_add(FwpSimTasks *tasks, const FwpContext *start)
{
    for (guint i = 0; i < tasks->all->len; i++) {
        FwpTask *task = tasks->all->pdata[i];

        if ((task->entry == start->pc && task->top == start->stack_pointer) || i == MAX_TASKS - 1)
            return task;
    }
    return add_task(tasks, 0, start);
}

static FwpTask *find_resumed(FwpSimTasks *tasks, const FwpContext *context)
{
    FwpTask *current = tasks->current;
    FwpTask *owner = find_owner(tasks, context->stack_pointer);
    gboolean is_entry = is_function_entry(tasks, context->pc);

    /* A handler may change where its task goes on, as when it steps over a fault. */
    if (current->saved.stack_pointer == context->stack_pointer &&
        !(is_entry && current->top == context->stack_pointer))
        return current;
    return owner && !is_entry ? owner : find_or_add(tasks, context);
}

void fwp_sim_tasks_resume(FwpSimTasks *tasks, gint64 time, FwpKey interrupt,
                          const FwpContext *context, gboolean was_requested)
{
    FwpTask *saved = find_saved(tasks, context);
    FwpTask *task = saved ? saved : find_resumed(tasks, context);
    gboolean is_start = context->pc == task->entry && context->stack_pointer == task->top;
    FwpKey thread = task->thread;

    switch_to(tasks, time, task, !was_requested);
    fwp_core_exit_interrupt(tasks->core, time, interrupt);
    if (!saved || task->thread != thread)
        fwp_core_jump(tasks->core, time, is_start ? 0 : task->saved.pc, context->pc,
                      context->stack_pointer);
    task->saved = (FwpContext){0};
}

static gboolean is_far_from(const FwpTask *task, guint32 stack_pointer)
{
    return stack_pointer > task->top || (gint64)task->lowest - stack_pointer > FWP_LARGEST_FRAME;
}

static gboolean starts_task(const FwpSimTasks *tasks, FwpExitKind kind, guint32 from,
                            const FwpContext *target, const FwpTask *owner)
{
    const FwpProgram *program = tasks->program;

    if (kind == FWP_EXIT_INDIRECT_CALL)
        return !owner && is_far_from(tasks->current, target->stack_pointer);
    if (kind != FWP_EXIT_JUMP || owner == tasks->current)
        return FALSE;
    if (is_function_entry(tasks, target->pc))
        return TRUE;
    return !owner && fwp_program_body_at(program, from) != fwp_program_body_at(program, target->pc);
}

gboolean fwp_sim_tasks_follow_stack(FwpSimTasks *tasks, gint64 time, FwpExitKind kind, guint32 from,
                                    const FwpContext *target)
{
    FwpTask *owner = find_owner(tasks, target->stack_pointer);

    if (starts_task(tasks, kind, from, target, owner)) {
        switch_to(tasks, time, find_or_add(tasks, target), FALSE);
        fwp_core_jump(tasks->core, time, 0, target->pc, target->stack_pointer);
        return TRUE;
    }
    if (owner)
        switch_to(tasks, time, owner, FALSE);
    else if (is_far_from(tasks->current, target->stack_pointer)) /* start-up code moves its stack */
        tasks->current->top = tasks->current->lowest = target->stack_pointer;
    return FALSE;
}
