#include "tables/function-id.h"

#include "tables/bucket.h"

/* An id is a tag in the top four bits and a number below. Addresses lose those bits, which are
 * only sign extension on every machine. */
typedef enum {
    TAG_FUNCTION = 1,
    TAG_ADDRESS,
    TAG_NAME,
    TAG_STATE,
    TAG_THREAD, /* these two hold the thread's name */
    TAG_IDLE_THREAD,
    TAG_BODIES, /* the index of the first, then of the one after the last */
} Tag;

#define TAG_BITS 4
#define BODY_BITS 29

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

static FwpFunctionId identify_bucket(const FwpProgram *program, const FwpSite *bucket)
{
    guint n_bodies = 0;
    const FwpBody *bodies = fwp_program_bodies(program, &n_bodies);
    FwpBodyRange range = fwp_bucket_bodies(program, bucket);

    if (range.first == range.end)
        return make_id(TAG_ADDRESS, bucket->address);
    for (guint i = range.first + 1; i < range.end; i++)
        if (bodies[i].function != bodies[range.first].function)
            return make_id(TAG_BODIES, (guint64)range.first << BODY_BITS | range.end);
    return fwp_function_id_of(bodies[range.first].function);
}

FwpFunctionId fwp_function_id_of_site(const FwpSnapshot *snapshot, const FwpSite *site)
{
    if (site->kind == FWP_SITE_BUCKET)
        return identify_bucket(fwp_snapshot_program(snapshot), site);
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

static char *name_bodies(const FwpProgram *program, guint64 range)
{
    guint n_bodies = 0;
    const FwpBody *bodies = fwp_program_bodies(program, &n_bodies);
    guint64 end = MIN(range & ((1U << BODY_BITS) - 1), n_bodies);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    GString *text = g_string_new(NULL);

    for (guint64 i = range >> BODY_BITS; i < end; i++)
        if (g_hash_table_add(named, (gpointer)bodies[i].function))
            g_string_append_printf(text, "%s%s", text->len ? " | " : "", bodies[i].function->name);
    return g_string_free(text, FALSE);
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
    if (tag_of(id) == TAG_BODIES)
        return name_bodies(fwp_snapshot_program(snapshot), number_of(id));
    if (tag_of(id) == TAG_THREAD || tag_of(id) == TAG_IDLE_THREAD)
        return name_thread(snapshot, number_of(id));
    if (id == make_id(TAG_STATE, FWP_SITE_ASLEEP))
        return g_strdup("[asleep]");
    return g_strdup(id == make_id(TAG_STATE, FWP_SITE_HALTED) ? "[halted]" : "[unknown]");
}
