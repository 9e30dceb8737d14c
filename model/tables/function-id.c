#include "tables/function-id.h"

/* An id is a tag in the top four bits and a number below. Addresses lose those bits, which are
 * only sign extension on every machine. */
typedef enum {
    TAG_FUNCTION = 1,
    TAG_ADDRESS,
    TAG_NAME,
    TAG_STATE,
    TAG_THREAD, /* these two hold the thread's name */
    TAG_IDLE_THREAD,
} Tag;

#define TAG_BITS 4

static FwpFunctionId make_id(Tag tag, guint64 number)
{
    return (guint64)tag << (64 - TAG_BITS) | (number & G_MAXUINT64 >> TAG_BITS);
}

static Tag tag_of(FwpFunctionId id)
{
    return id >> (64 - TAG_BITS);
}

static guint64 number_of(FwpFunctionId id)
{
    return (guint64)((gint64)(id << TAG_BITS) >> TAG_BITS);
}

FwpFunctionId fwp_function_id_of(const FwpFunction *function)
{
    return make_id(TAG_FUNCTION, function->index);
}

FwpFunctionId fwp_function_id_at(const FwpSnapshot *snapshot, guint64 address, gboolean inlines)
{
    const FwpProgram *program = fwp_snapshot_program(snapshot);
    const FwpBody *body = fwp_program_body_at(program, address);

    if (!body)
        return make_id(TAG_ADDRESS, address);
    return fwp_function_id_of(inlines ? fwp_program_scope_at(program, address)->function
                                      : body->function);
}

FwpFunctionId fwp_function_id_of_site(const FwpSnapshot *snapshot, const FwpSite *site)
{
    if (site->kind == FWP_SITE_FRAME) {
        const FwpFrame *frame = fwp_snapshot_frame(snapshot, site->frame);
        const FwpThread *thread = fwp_snapshot_thread(snapshot, frame->thread);

        if (frame->parent)
            return fwp_function_id_of_frame(snapshot, frame);
        return make_id(thread->kind == FWP_THREAD_IDLE ? TAG_IDLE_THREAD : TAG_THREAD,
                       thread->name);
    }
    return fwp_site_is_code(site) ? fwp_function_id_at(snapshot, site->address, FALSE)
                                  : make_id(TAG_STATE, site->kind);
}

FwpFunctionId fwp_function_id_of_frame(const FwpSnapshot *snapshot, const FwpFrame *frame)
{
    if (!frame->parent)
        return 0;
    return frame->name ? make_id(TAG_NAME, frame->name)
                       : fwp_function_id_at(snapshot, frame->address, FALSE);
}

const FwpFunction *fwp_function_id_function(const FwpSnapshot *snapshot, FwpFunctionId id)
{
    guint n_functions = 0;
    const FwpFunction *functions =
        fwp_program_functions(fwp_snapshot_program(snapshot), &n_functions);

    return tag_of(id) == TAG_FUNCTION && number_of(id) < n_functions ? &functions[number_of(id)]
                                                                     : NULL;
}

gboolean fwp_function_id_address(FwpFunctionId id, guint64 *address)
{
    *address = number_of(id);
    return tag_of(id) == TAG_ADDRESS;
}

gboolean fwp_function_id_is_state(FwpFunctionId id)
{
    return tag_of(id) == TAG_STATE;
}

gboolean fwp_function_id_is_idle(FwpFunctionId id)
{
    return id == make_id(TAG_STATE, FWP_SITE_ASLEEP) || tag_of(id) == TAG_IDLE_THREAD;
}

static char *name_thread(const FwpSnapshot *snapshot, FwpKey text)
{
    g_autofree char *name = g_utf8_make_valid(fwp_snapshot_string(snapshot, text), -1);

    return *name == '[' ? g_steal_pointer(&name) : g_strdup_printf("[%s]", name);
}

/* These names are data that scripts match, so they are not translated. */
char *fwp_function_id_name(const FwpSnapshot *snapshot, FwpFunctionId id)
{
    const FwpFunction *function = fwp_function_id_function(snapshot, id);

    if (function)
        return g_strdup(function->name);
    if (tag_of(id) == TAG_ADDRESS)
        return g_strdup_printf("0x%08" G_GINT64_MODIFIER "x", number_of(id));
    if (tag_of(id) == TAG_NAME)
        return g_utf8_make_valid(fwp_snapshot_string(snapshot, number_of(id)), -1);
    if (tag_of(id) == TAG_THREAD || tag_of(id) == TAG_IDLE_THREAD)
        return name_thread(snapshot, number_of(id));
    if (id == make_id(TAG_STATE, FWP_SITE_ASLEEP))
        return g_strdup("[asleep]");
    return g_strdup(id == make_id(TAG_STATE, FWP_SITE_HALTED) ? "[halted]" : "[unknown]");
}
