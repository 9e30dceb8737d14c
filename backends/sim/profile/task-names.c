#include "sim/profile/task-names.h"

#define FIRST_TASK "main"

typedef struct {
    FwpKey first;
    guint count;
} Namesakes;

struct FwpTaskNames {
    FwpSink *sink;
    const FwpProgram *program;
    GHashTable *namesakes; /* by name */
};

FwpTaskNames *fwp_task_names_new(FwpSink *sink, const FwpProgram *program)
{
    FwpTaskNames *names = g_new(FwpTaskNames, 1);

    *names = (FwpTaskNames){sink, program,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return names;
}

void fwp_task_names_free(FwpTaskNames *names)
{
    g_hash_table_unref(names->namesakes);
    g_free(names);
}

static void number_task(FwpTaskNames *names, FwpKey thread, const char *name, guint number)
{
    g_autofree char *numbered = g_strdup_printf("%s#%u", name, number);

    fwp_sink_rename_thread(names->sink, thread, FWP_THREAD_TASK, numbered);
}

static FwpKey add_task(FwpTaskNames *names, const char *name)
{
    FwpKey thread = fwp_sink_add_thread(names->sink, FWP_THREAD_TASK, FWP_NO_NUMBER, name);
    Namesakes *namesakes = g_hash_table_lookup(names->namesakes, name);

    if (!namesakes) {
        g_hash_table_insert(names->namesakes, g_strdup(name),
                            g_memdup2(&(Namesakes){thread, 1}, sizeof(Namesakes)));
        return thread;
    }
    if (namesakes->count == 1 && !g_str_equal(name, FIRST_TASK))
        number_task(names, namesakes->first, name, 1);
    number_task(names, thread, name, ++namesakes->count);
    return thread;
}

FwpKey fwp_task_names_add_first(FwpTaskNames *names)
{
    return add_task(names, FIRST_TASK);
}

FwpKey fwp_task_names_add(FwpTaskNames *names, guint32 entry)
{
    const FwpBody *body = fwp_program_body_at(names->program, entry);
    g_autofree char *address = g_strdup_printf("0x%08x", entry);

    return add_task(names, body ? body->function->name : address);
}
