#include "tasks.h"

#include "base/error.h"
#include "kernel.h"

#include <glib/gi18n.h>

/* A variable that is no task pointer, such as a counter, must not make threads without end. */
#define MAX_THREADS 4096

/* What one value stood for when it was last looked at. */
typedef struct {
    guint64 value;
    FwpKey thread;
    guint64 generation;
    char *name; /* the kernel's, or NULL */
} Slot;

typedef gboolean (*Identify)(FwpKernelView *view, guint core, guint64 value, FwpTaskIdentity *task);

struct FwpTasks {
    FwpRun *run;
    const FwpKernel *kernel;
    FwpKernelView view;
    GPtrArray *slots;    /* for each core's task and interrupt, a table of Slot by value */
    GHashTable *threads; /* by kind, value and name */
    GHashTable *names;   /* how many threads have had each */
    guint64 generation;
    FwpKey main, other;
};

static GStrv list_kernels(void)
{
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();

    g_strv_builder_add(ids, "auto");
    for (const FwpKernel *const *kernel = fwp_kernels; *kernel; kernel++)
        g_strv_builder_add(ids, (*kernel)->id);
    g_strv_builder_add(ids, "none");
    return g_strv_builder_end(ids);
}

const FwpOption fwp_option_rtos = {
    "rtos",
    FWP_OPTION_CHOICE,
    "KERNEL",
    N_("Kernel"),
    N_("The kernel whose tasks to follow; by default it is recognised by its symbols"),
    FWP_OPTION_ADVANCED,
    list_kernels,
};
const FwpOption fwp_option_orti = {
    "orti",
    FWP_OPTION_FILE,
    "FILE",
    N_("ORTI file"),
    N_("Follow the tasks and interrupts of an OSEK or AUTOSAR system"),
    FWP_OPTION_ADVANCED,
};
const FwpOption fwp_option_task_variable = {
    "task-variable",
    FWP_OPTION_TEXT,
    "VARIABLE",
    N_("Task variable"),
    N_("The pointer, enum or number that holds the running task, once for each core"),
    FWP_OPTION_REPEATABLE | FWP_OPTION_ADVANCED,
};

static gboolean choose_kernel(FwpTasks *tasks, GError **error)
{
    const FwpOptions *options = tasks->run->options;
    const char *id = fwp_options_text(options, fwp_option_rtos.name);
    const char *orti = fwp_options_text(options, fwp_option_orti.name);
    const char *const *variables = fwp_options_list(options, fwp_option_task_variable.name);

    if (g_strcmp0(id, "auto") == 0 || (*variables && g_strcmp0(id, fwp_kernel_custom.id) == 0))
        id = NULL;
    if (!!id + !!orti + !!*variables > 1)
        return fwp_fail(error, FWP_ERROR_USAGE,
                        _("--rtos, --orti and --task-variable each say where the running task is; "
                          "give only one"));
    if (*variables) {
        tasks->kernel = &fwp_kernel_custom;
        return fwp_custom_attach(&tasks->view, variables, error);
    }
    if (orti) {
        tasks->kernel = &fwp_kernel_orti;
        return fwp_orti_attach(&tasks->view, orti, error);
    }
    for (const FwpKernel *const *kernel = fwp_kernels; *kernel && !tasks->kernel; kernel++)
        if ((!id || g_str_equal(id, (*kernel)->id)) && (*kernel)->attach(&tasks->view))
            tasks->kernel = *kernel;
    if (!tasks->kernel && id && !g_str_equal(id, "none"))
        return fwp_fail(error, FWP_ERROR_USAGE,
                        _("--rtos %s: the firmware lacks that kernel's symbols; give its ELF, or "
                          "name the running task with --task-variable"),
                        id);
    return TRUE;
}

FwpTasks *fwp_tasks_new(FwpRun *run, FwpReader memory, GError **error)
{
    g_autoptr(FwpTasks) tasks = g_new0(FwpTasks, 1);

    tasks->run = run;
    tasks->view = (FwpKernelView){
        run->program, memory, g_ptr_array_new_with_free_func((GDestroyNotify)fwp_variable_free),
        g_ptr_array_new_with_free_func((GDestroyNotify)fwp_variable_free)};
    tasks->slots = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    tasks->threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tasks->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tasks->generation = 1;
    if (!choose_kernel(tasks, error))
        return NULL;
    if (tasks->kernel)
        fwp_sink_set_fact(run->sink, "kernel", tasks->kernel->id);
    return g_steal_pointer(&tasks);
}

void fwp_tasks_free(FwpTasks *tasks)
{
    if (tasks->view.free_data)
        tasks->view.free_data(tasks->view.data);
    fwp_variable_free(tasks->view.hint);
    g_ptr_array_unref(tasks->view.running);
    g_ptr_array_unref(tasks->view.interrupts);
    g_ptr_array_unref(tasks->slots);
    g_hash_table_unref(tasks->threads);
    g_hash_table_unref(tasks->names);
    g_free(tasks);
}

const FwpVariable *fwp_tasks_variable(const FwpTasks *tasks, guint core)
{
    return core < tasks->view.running->len ? tasks->view.running->pdata[core] : NULL;
}

const FwpVariable *fwp_tasks_interrupt_variable(const FwpTasks *tasks, guint core)
{
    return core < tasks->view.interrupts->len ? tasks->view.interrupts->pdata[core] : NULL;
}

void fwp_tasks_expire(FwpTasks *tasks)
{
    tasks->generation++;
}

static void free_slot(gpointer data)
{
    g_free(((Slot *)data)->name);
    g_free(data);
}

static Slot *find_slot(FwpTasks *tasks, guint core, FwpThreadKind kind, guint64 value)
{
    guint index = 2 * core + (kind == FWP_THREAD_INTERRUPT);

    while (tasks->slots->len <= index)
        g_ptr_array_add(tasks->slots,
                        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_slot));

    Slot *slot = g_hash_table_lookup(tasks->slots->pdata[index], &value);

    if (!slot && g_hash_table_size(tasks->threads) < MAX_THREADS) {
        slot = g_new0(Slot, 1);
        slot->value = value;
        g_hash_table_insert(tasks->slots->pdata[index], &slot->value, slot);
    }
    return slot;
}

/* Kernels let tasks share a name, but a user must be able to tell them apart. */
static char *make_title(FwpTasks *tasks, guint64 value, const char *name)
{
    char *title = name ? g_strdup(name) : fwp_kernel_name_by_symbol(&tasks->view, value);

    if (!title)
        return g_strdup_printf("task 0x%" G_GINT64_MODIFIER "x", value);

    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(tasks->names, title)) + 1;
    char *unique = count > 1 ? g_strdup_printf("%s #%u", title, count) : g_strdup(title);

    g_hash_table_replace(tasks->names, title, GUINT_TO_POINTER(count));
    return unique;
}

static char *spell_identity(gboolean is_interrupt, guint64 value, const char *name)
{
    return g_strdup_printf("%d %" G_GINT64_MODIFIER "x %s", is_interrupt, value, name ? name : "");
}

/* A control block that gains a name is the same task; one whose name changes is another. */
static FwpKey find_thread(FwpTasks *tasks, const Slot *slot, FwpThreadKind kind, const char *name)
{
    gboolean is_interrupt = kind == FWP_THREAD_INTERRUPT;
    g_autofree char *identity = spell_identity(is_interrupt, slot->value, name);
    g_autofree char *nameless = spell_identity(is_interrupt, slot->value, NULL);
    FwpKey thread = GPOINTER_TO_UINT(g_hash_table_lookup(tasks->threads, identity));

    if (thread)
        return thread;

    g_autofree char *title = make_title(tasks, slot->value, name);

    thread = GPOINTER_TO_UINT(g_hash_table_lookup(tasks->threads, nameless));
    if (g_hash_table_remove(tasks->threads, nameless))
        fwp_sink_rename_thread(tasks->run->sink, thread, kind, title);
    else
        thread = fwp_sink_add_thread(tasks->run->sink, kind, FWP_NO_NUMBER, title);
    g_hash_table_insert(tasks->threads, g_steal_pointer(&identity), GUINT_TO_POINTER(thread));
    return thread;
}

static FwpKey find_other(FwpTasks *tasks)
{
    if (!tasks->other) {
        fwp_run_warn(tasks->run, "tasks",
                     _("more than %d tasks were seen, so the rest count as one; check that the "
                       "task variable is the right one"),
                     MAX_THREADS);
        tasks->other =
            fwp_sink_add_thread(tasks->run->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, "other tasks");
    }
    return tasks->other;
}

/* Gives 0 for a value that stands for none. */
static FwpKey look_up(FwpTasks *tasks, Identify identify, FwpThreadKind kind, guint core,
                      guint64 value)
{
    Slot *slot = find_slot(tasks, core, kind, value);
    FwpTaskIdentity task = {0};

    if (!slot)
        return find_other(tasks);
    if (slot->generation == tasks->generation)
        return slot->thread;

    gboolean is_read = identify(&tasks->view, core, value, &task);
    g_autofree char *name = task.name;

    /* A task that waits for the kernel to start may run at any moment. */
    if (!task.is_absent || !value || kind == FWP_THREAD_INTERRUPT)
        slot->generation = tasks->generation;
    if (task.is_absent) {
        slot->thread = 0;
    } else if (!slot->thread || (is_read && g_strcmp0(name, slot->name) != 0)) {
        slot->thread = find_thread(tasks, slot, task.is_idle ? FWP_THREAD_IDLE : kind, name);
        g_free(slot->name);
        slot->name = g_steal_pointer(&name);
    }
    return slot->thread;
}

FwpKey fwp_tasks_thread(FwpTasks *tasks, guint core, guint64 value)
{
    FwpKey thread = fwp_tasks_variable(tasks, core)
                        ? look_up(tasks, tasks->kernel->identify, FWP_THREAD_TASK, core, value)
                        : 0;

    if (!thread && !tasks->main)
        tasks->main = fwp_sink_add_thread(tasks->run->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, "main");
    return thread ? thread : tasks->main;
}

FwpKey fwp_tasks_interrupt(FwpTasks *tasks, guint core, guint64 value)
{
    if (!fwp_tasks_interrupt_variable(tasks, core))
        return 0;
    return look_up(tasks, tasks->kernel->identify_interrupt, FWP_THREAD_INTERRUPT, core, value);
}
