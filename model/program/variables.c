#include "program/variables.h"

#include "base/error.h"
#include "program/device.h"
#include "program/types.h"

#include <glib/gi18n.h>
#include <math.h>

static gboolean check_is_number(const FwpObject *object, const char *expression, GError **error)
{
    const FwpType *type = object->type;

    if (type->kind == FWP_TYPE_ARRAY)
        return fwp_fail(error, FWP_ERROR_USAGE,
                        _("“%s” is an array; choose an element, like %s[0]"), expression,
                        expression);
    if (type->n_members > 0)
        return fwp_fail(error, FWP_ERROR_USAGE, _("“%s” has members; choose one, like %s.%s"),
                        expression, expression, type->members[0].name);
    if ((type->kind != FWP_TYPE_NUMBER && type->kind != FWP_TYPE_POINTER) || type->size == 0 ||
        type->size > 8 || object->first_bit + (guint64)object->bit_size > 64)
        return fwp_fail(error, FWP_ERROR_USAGE,
                        _("“%s” is not a number of up to 8 bytes; give it a type, like %s:u32"),
                        expression, expression);
    return TRUE;
}

/* A bit field is read as the fewest bytes that hold it. */
static void place_bits(FwpVariable *variable, const FwpObject *object)
{
    guint end = object->first_bit + object->bit_size;

    variable->size = (end + 7) / 8;
    variable->bit_size = object->bit_size;
    variable->bit_offset = object->is_big_endian ? variable->size * 8 - end : object->first_bit;
}

FwpVariable *fwp_object_to_variable(const FwpObject *object, const char *name, GError **error)
{
    if (!check_is_number(object, name, error))
        return NULL;
    FwpVariable *variable = g_new(FwpVariable, 1);
    *variable = (FwpVariable){
        .name = g_strstrip(g_strdup(name)),
        .address = object->address,
        .size = object->type->size,
        .encoding = object->type->encoding,
        .is_big_endian = object->is_big_endian,
        .labels = object->type->labels ? g_variant_ref(object->type->labels) : NULL,
    };
    if (object->bit_size)
        place_bits(variable, object);
    return variable;
}

FwpVariable *fwp_program_find_variable(const FwpProgram *program, const char *expression,
                                       GError **error)
{
    const FwpSvdDevice *device = fwp_program_device(program);
    g_autofree char *text = g_strstrip(g_strdup(expression));
    gboolean may_be_register = fwp_device_has_peripheral(device, text);
    FwpObject object;

    if (fwp_program_find_object(program, expression, &object, may_be_register ? NULL : error))
        return fwp_object_to_variable(&object, expression, error);
    return may_be_register ? fwp_device_find_variable(device, text, error) : NULL;
}

FwpVariable *fwp_program_find_polled_variable(const FwpProgram *program, const char *expression,
                                              GError **error)
{
    g_autoptr(FwpVariable) variable = fwp_program_find_variable(program, expression, error);

    if (!variable || !fwp_device_check_polling(fwp_program_device(program), variable, error))
        return NULL;
    return g_steal_pointer(&variable);
}

void fwp_variable_free(FwpVariable *variable)
{
    if (!variable)
        return;
    g_clear_pointer(&variable->labels, g_variant_unref);
    g_free(variable->name);
    g_free(variable);
}

static double read_half(guint bits)
{
    int exponent = (int)(bits >> 10 & 0x1f);
    guint fraction = bits & 0x3ff;
    double magnitude = exponent ? ldexp(fraction | 0x400, exponent - 25) : ldexp(fraction, -24);

    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -magnitude : magnitude;
}

static guint64 widen_float(guint64 bits, guint size)
{
    union {
        guint32 bits;
        float value;
    } narrow = {(guint32)bits};
    union {
        double value;
        guint64 bits;
    } wide = {size == 2 ? read_half(narrow.bits) : narrow.value};

    return size == 8 ? bits : wide.bits;
}

guint64 fwp_variable_decode(const FwpVariable *variable, const guint8 *bytes)
{
    guint size = variable->size, n_bits = variable->bit_size ? variable->bit_size : size * 8;
    guint64 sign = (guint64)1 << (n_bits - 1), bits = 0;

    for (guint i = 0; i < size; i++)
        bits = bits << 8 | bytes[variable->is_big_endian ? i : size - 1 - i];
    bits = bits >> variable->bit_offset & (sign * 2 - 1);
    if (variable->encoding == FWP_ENCODING_FLOAT)
        return widen_float(bits, size);
    return variable->encoding == FWP_ENCODING_SIGNED ? (bits ^ sign) - sign : bits;
}
