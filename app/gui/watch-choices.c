#include "watch-choices.h"

#include "base/error.h"
#include "program/device.h"
#include "program/types.h"
#include "record-form.h"

#include <glib/gi18n.h>

#define MOST_ELEMENTS 256
#define LONGEST_EXPRESSION 200 /* ends the descent into a damaged type that holds itself */

static void add_typed(GListStore *choices, const char *expression, const FwpType *type);

static void add_members(FwpChoice *choice, gboolean is_search, GListStore *children)
{
    const FwpType *type = choice->data;

    for (const FwpMember *member = type->members; member < type->members + type->n_members;
         member++) {
        g_autofree char *expression = g_strconcat(choice->text, ".", member->name, NULL);

        add_typed(children, expression, member->type);
    }
}

static void add_elements(FwpChoice *choice, gboolean is_search, GListStore *children)
{
    const FwpType *type = choice->data;

    for (guint i = 0; i < (is_search ? 1 : CLAMP(type->length, 1, MOST_ELEMENTS)); i++) {
        g_autofree char *expression = g_strdup_printf("%s[%u]", choice->text, i);

        add_typed(children, expression, type->target);
    }
}

static void add_typed(GListStore *choices, const char *expression, const FwpType *type)
{
    if (type->kind == FWP_TYPE_OPAQUE)
        return;

    FwpChoice *choice = fwp_choice_add(choices, expression, type->name);

    choice->data = type;
    choice->can_pick = type->kind == FWP_TYPE_NUMBER || type->kind == FWP_TYPE_POINTER;
    if (!choice->can_pick && strlen(expression) < LONGEST_EXPRESSION)
        choice->expand = type->kind == FWP_TYPE_ARRAY ? add_elements : add_members;
}

static void add_variables(GListStore *choices, const FwpProgram *program)
{
    guint count = 0;
    const FwpObject *objects = fwp_program_objects(program, &count);

    for (guint i = 0; i < count; i++) {
        const FwpObject *object = &objects[i];
        gboolean has_namesake = (i > 0 && g_str_equal(object[-1].name, object->name)) ||
                                (i + 1 < count && g_str_equal(object[1].name, object->name));
        g_autofree char *file =
            has_namesake && object->file ? g_path_get_basename(object->file) : NULL;
        g_autofree char *qualified = file ? g_strconcat(file, ":", object->name, NULL) : NULL;

        add_typed(choices, qualified ? qualified : object->name, object->type);
    }
}

static void add_fields(FwpChoice *choice, gboolean is_search, GListStore *children)
{
    const FwpRegister *whole = choice->data;

    for (guint i = 0; i < whole->n_fields; i++) {
        g_autofree char *expression = g_strconcat(whole->name, ".", whole->fields[i].name, NULL);

        fwp_choice_add(children, expression, whole->fields[i].description);
    }
}

static void add_registers(FwpChoice *choice, gboolean is_search, GListStore *children)
{
    const GPtrArray *registers = choice->data;

    for (guint i = 0; i < registers->len; i++) {
        const FwpRegister *one = registers->pdata[i];
        FwpChoice *child = fwp_choice_add(children, one->name, one->description);

        child->data = one;
        child->expand = one->n_fields ? add_fields : NULL;
    }
}

/* A register that a read would disturb is not offered. */
static void add_peripherals(GListStore *choices, const FwpSvdDevice *device)
{
    GHashTable *peripherals =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

    g_object_set_data_full(G_OBJECT(choices), "peripherals", peripherals,
                           (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; device && i < device->registers->len; i++) {
        FwpRegister *one = &g_array_index(device->registers, FwpRegister, i);
        g_autofree char *name = g_strndup(one->name, strcspn(one->name, "."));
        GPtrArray *registers = g_hash_table_lookup(peripherals, name);

        if (one->is_write_only || one->has_read_action)
            continue;
        if (!registers) {
            FwpChoice *choice = fwp_choice_add(choices, name, _("peripheral"));

            choice->can_pick = FALSE;
            choice->expand = add_registers;
            choice->data = registers = g_ptr_array_new();
            g_hash_table_insert(peripherals, g_steal_pointer(&name), registers);
        }
        g_ptr_array_add(registers, one);
    }
}

static gpointer prepare(GtkWidget *entry)
{
    return fwp_record_form_program_options(FWP_RECORD_FORM(gtk_widget_get_root(entry)));
}

static void list(gpointer options, GListStore *choices, GError **error)
{
    FwpProgram *program = fwp_options_load_program(options, error);

    if (!program)
        return;
    g_object_set_data_full(G_OBJECT(choices), "program", program,
                           (GDestroyNotify)fwp_program_unref);
    add_variables(choices, program);
    add_peripherals(choices, fwp_program_device(program));
    if (g_list_model_get_n_items(G_LIST_MODEL(choices)) == 0)
        fwp_fail(error, FWP_ERROR_USAGE,
                 _("Choose firmware that was built with -g, or an SVD file, to see its variables"));
}

const FwpChoiceSource fwp_watch_choices = {prepare, list, (GDestroyNotify)fwp_options_free};
