#include "program/die.h"

guint64 fwp_die_number(Dwarf_Die *die, guint attribute, guint64 otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                       : otherwise;
}

const char *fwp_die_string(Dwarf_Die *die, guint attribute)
{
    Dwarf_Attribute found;

    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

gboolean fwp_die_follow(Dwarf_Die *die, guint attribute, Dwarf_Die *result)
{
    Dwarf_Attribute found;

    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), result) != NULL;
}

const char *fwp_die_linkage_name(Dwarf_Die *die)
{
    const char *name = fwp_die_string(die, DW_AT_linkage_name);

    return name ? name : fwp_die_string(die, DW_AT_MIPS_linkage_name);
}

Dwarf_Die fwp_die_declaration(Dwarf_Die *die)
{
    Dwarf_Die declaration = *die, next;
    Dwarf_Attribute link;

    for (guint depth = 0; depth < FWP_DIE_MAX_DEPTH; depth++) {
        if (!dwarf_formref_die(dwarf_attr(&declaration, DW_AT_abstract_origin, &link), &next) &&
            !dwarf_formref_die(dwarf_attr(&declaration, DW_AT_specification, &link), &next))
            break;
        declaration = next;
    }
    return declaration;
}

gboolean fwp_die_has_namespaces(Dwarf_Die *die)
{
    Dwarf_Die unit;

    switch (dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL))) {
    case DW_LANG_C:
    case DW_LANG_C89:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_Mips_Assembler:
        return FALSE;
    default:
        return TRUE;
    }
}

gboolean fwp_tag_is_record(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

char *fwp_die_qualify(Dwarf_Die *die, const char *prefix)
{
    const char *name = dwarf_diename(die);

    if (!name)
        return g_strdup(prefix);
    return prefix ? g_strconcat(prefix, "::", name, NULL) : g_strdup(name);
}

static void append_lengths(Dwarf_Die *array, GString *text)
{
    Dwarf_Die range;

    fwp_die_foreach_child(range, array) {
        guint64 length = fwp_die_array_length(&range);

        if (length)
            g_string_append_printf(text, "[%" G_GUINT64_FORMAT "]", length);
        else
            g_string_append(text, "[]");
    }
}

guint64 fwp_die_array_length(Dwarf_Die *subrange)
{
    guint64 last = fwp_die_number(subrange, DW_AT_upper_bound, G_MAXUINT64);

    return fwp_die_number(subrange, DW_AT_count, last == G_MAXUINT32 ? 0 : last + 1);
}

static void append_type(Dwarf_Die *die, GString *text, guint depth)
{
    Dwarf_Die type;

    if (depth > FWP_DIE_MAX_DEPTH || !fwp_die_follow(die, DW_AT_type, &type)) {
        g_string_append(text, "void");
        return;
    }
    int tag = dwarf_tag(&type);
    const char *name = dwarf_diename(&type);
    if (name || fwp_tag_is_record(tag) || tag == DW_TAG_enumeration_type) {
        g_string_append(text, name ? name : "{…}");
        return;
    }
    append_type(&type, text, depth + 1);
    if (tag == DW_TAG_array_type)
        append_lengths(&type, text);
    else
        g_string_append(text, tag == DW_TAG_pointer_type            ? "*"
                              : tag == DW_TAG_reference_type        ? "&"
                              : tag == DW_TAG_rvalue_reference_type ? "&&"
                              : tag == DW_TAG_const_type            ? " const"
                              : tag == DW_TAG_subroutine_type       ? "()"
                                                                    : "");
}

void fwp_die_append_type(Dwarf_Die *die, GString *text)
{
    append_type(die, text, 0);
}
