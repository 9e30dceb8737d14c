/* Any other scheduler, by one variable for each core: a pointer to a control block or a function,
 * an enum, or a plain number. */
#include "base/error.h"
#include "kernel.h"

#include <glib/gi18n.h>

static void find_name_member(FwpKernelView *view)
{
    if (!view->block || fwp_kernel_use_name(view, "name"))
        return;
    for (guint i = 0; i < view->block->n_members; i++) {
        const char *member = view->block->members[i].name;

        if (strcasestr(member, "name") && fwp_kernel_use_name(view, member))
            return;
    }
}

/* Only a pointer to a struct is taken unasked, and only under a name that leaves no doubt. */
static gboolean attach(FwpKernelView *view)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(g|s|p|os)?_*(current|running)_?(task|thread|tcb)$",
                                            G_REGEX_CASELESS, 0, NULL);
    guint n_objects;
    const FwpObject *objects = fwp_program_objects(view->program, &n_objects);

    for (const FwpObject *object = objects; object < objects + n_objects; object++) {
        if (object->type->kind == FWP_TYPE_POINTER &&
            object->type->target->kind == FWP_TYPE_RECORD &&
            g_regex_match(pattern, object->name, 0, NULL) &&
            fwp_kernel_add_core(view, "%s", object->name)) {
            find_name_member(view);
            return TRUE;
        }
    }
    return FALSE;
}

gboolean fwp_custom_attach(FwpKernelView *view, const char *const *variables, GError **error)
{
    for (; *variables; variables++) {
        guint n_before = view->running->len;

        while (fwp_kernel_add_core(view, "%s[%u]", *variables, view->running->len - n_before))
            continue;
        if (view->running->len > n_before)
            continue;

        g_autoptr(FwpVariable) variable =
            fwp_program_find_polled_variable(view->program, *variables, error);

        if (!variable)
            return FALSE;
        if (variable->encoding == FWP_ENCODING_FLOAT)
            return fwp_fail(error, FWP_ERROR_USAGE,
                            _("“%s” is a float; name the pointer, enum or integer that holds the "
                              "running task"),
                            *variables);
        fwp_kernel_add_core(view, "%s", *variables);
    }
    find_name_member(view);
    return TRUE;
}

static char *find_label(GVariant *labels, guint64 value)
{
    GVariantIter iterator;
    const char *label;
    gint64 number;

    g_variant_iter_init(&iterator, labels);
    while (g_variant_iter_next(&iterator, "{x&s}", &number, &label))
        if ((guint64)number == value)
            return g_strdup(label);
    return NULL;
}

static gboolean identify(FwpKernelView *view, guint core, guint64 value, FwpTaskIdentity *task)
{
    const guint64 smallest_address = 256;
    const FwpVariable *variable = view->running->pdata[core];
    const FwpBody *body = fwp_program_body_at(view->program, value & ~(guint64)1);

    task->is_absent = view->block && !value;
    if (task->is_absent)
        return TRUE;
    if (view->block && !fwp_kernel_read_name(view, value, &task->name))
        return FALSE;
    if (variable->labels)
        task->name = find_label(variable->labels, value);
    else if (!view->block && value >= smallest_address && body && value - body->address <= 1)
        task->name = g_strdup(body->function->name);
    else if (!view->block && (gint64)value < (gint64)smallest_address)
        task->name = g_strdup_printf("task %" G_GINT64_FORMAT, (gint64)value);

    g_autofree char *symbol = task->name ? NULL : fwp_kernel_name_by_symbol(view, value);

    task->is_idle = fwp_name_is_idle(task->name ? task->name : symbol);
    return TRUE;
}

const FwpKernel fwp_kernel_custom = {"custom", attach, identify};
