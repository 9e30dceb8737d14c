#include "program/type-reader.h"

/* A pointer's target is read later, so that neither a cycle nor a long chain recurses. */
typedef struct {
    FwpType *type;
    Dwarf_Die die;
} Pointer;

struct FwpTypeReader {
    FwpTypeStore store;
    gboolean is_big_endian;
    GHashTable *offered; /* Dwarf_Die by name */
    GHashTable *read;    /* FwpType by the entry's address */
    GArray *pointers;
    guint depth;
};

static const FwpType void_type = {FWP_TYPE_OPAQUE, "void"};

FwpTypeReader *fwp_type_reader_new(FwpTypeStore store, gboolean is_big_endian)
{
    FwpTypeReader *reader = g_new(FwpTypeReader, 1);

    *reader = (FwpTypeReader){
        store, is_big_endian, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_hash_table_new(NULL, NULL), g_array_new(FALSE, FALSE, sizeof(Pointer))};
    return reader;
}

void fwp_type_free(gpointer data)
{
    FwpType *type = data;

    g_clear_pointer(&type->labels, g_variant_unref);
    g_free((gpointer)type->members);
    g_free(type);
}

static const char *keep_name(FwpTypeReader *reader, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);

    return g_string_chunk_insert_const(reader->store.strings, valid);
}

void fwp_type_reader_offer(FwpTypeReader *reader, const char *name, Dwarf_Die *die)
{
    const Dwarf_Die *known = g_hash_table_lookup(reader->offered, name);

    /* In "typedef struct task task" the struct is the one that declarations need. */
    if (!dwarf_hasattr(die, DW_AT_declaration) &&
        (!known ||
         (dwarf_tag((Dwarf_Die *)known) == DW_TAG_typedef && dwarf_tag(die) != DW_TAG_typedef)))
        g_hash_table_insert(reader->offered, (gpointer)keep_name(reader, name),
                            g_memdup2(die, sizeof *die));
}

static FwpType *new_type(FwpTypeReader *reader)
{
    FwpType *type = g_new0(FwpType, 1);

    g_ptr_array_add(reader->store.types, type);
    return type;
}

static FwpEncoding read_encoding(Dwarf_Die *die)
{
    switch (fwp_die_number(die, DW_AT_encoding, DW_ATE_unsigned)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
    case DW_ATE_signed_fixed:
        return FWP_ENCODING_SIGNED;
    case DW_ATE_float:
        return FWP_ENCODING_FLOAT;
    default:
        return FWP_ENCODING_UNSIGNED;
    }
}

static void read_enum(FwpTypeReader *reader, Dwarf_Die *die, FwpType *type)
{
    gboolean has_base = dwarf_hasattr(die, DW_AT_type);
    GVariantBuilder labels;
    Dwarf_Attribute attribute;
    Dwarf_Die child;

    type->encoding = has_base ? fwp_type_reader_type_of(reader, die)->encoding : read_encoding(die);
    g_variant_builder_init(&labels, G_VARIANT_TYPE("a{xs}"));
    fwp_die_foreach_child(child, die) {
        if (!dwarf_attr(&child, DW_AT_const_value, &attribute) || !dwarf_diename(&child))
            continue;
        /* Compilers write a negative value in a signed form, and others in the shortest. */
        gint64 value = (gint64)fwp_die_number(&child, DW_AT_const_value, 0);
        if (value < 0 && !has_base)
            type->encoding = FWP_ENCODING_SIGNED;
        g_variant_builder_add(&labels, "{xs}", value, keep_name(reader, dwarf_diename(&child)));
    }
    type->labels = g_variant_ref_sink(g_variant_builder_end(&labels));
}

/* One entry lists all the dimensions; each becomes an array of the next. */
static void read_array(FwpTypeReader *reader, Dwarf_Die *die, FwpType *type)
{
    g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(guint64));
    g_autoptr(GString) suffix = g_string_new(NULL);
    const FwpType *element = fwp_type_reader_type_of(reader, die), *target = element;
    Dwarf_Die child;

    fwp_die_foreach_child(child, die) {
        guint64 length = fwp_die_array_length(&child);

        g_array_append_val(lengths, length);
    }
    g_array_set_size(lengths, MAX(lengths->len, 1));
    for (guint i = lengths->len; i-- > 0;) {
        FwpType *array = i == 0 ? type : new_type(reader);
        guint64 length = g_array_index(lengths, guint64, i);
        g_autofree char *brackets = g_strdup_printf("[%.0" G_GUINT64_FORMAT "]", length);
        g_autofree char *name =
            g_strconcat(element->name, g_string_prepend(suffix, brackets)->str, NULL);

        *array = (FwpType){FWP_TYPE_ARRAY, keep_name(reader, name), length * target->size,
                           .target = target, .length = length};
        target = array;
    }
}

/* DWARF 2 writes an offset as an expression. A virtual base has no fixed one. */
static gboolean read_offset(Dwarf_Die *die, guint64 *offset)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;

    *offset = 0;
    if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
        return TRUE;
    if (dwarf_getlocation(&attribute, &operations, &count) != 0)
        return dwarf_formudata(&attribute, offset) == 0;
    if (count != 1 || operations->atom != DW_OP_plus_uconst)
        return FALSE;
    *offset = operations->number;
    return TRUE;
}

/* Before DWARF 4 a bit field is placed from the highest bit of the word that it is in. */
static void read_bits(const FwpTypeReader *reader, Dwarf_Die *die, FwpMember *member)
{
    guint64 first = member->offset * 8 + fwp_die_number(die, DW_AT_data_bit_offset, 0);

    member->bit_size = fwp_die_number(die, DW_AT_bit_size, 0);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        guint64 from_top = fwp_die_number(die, DW_AT_bit_offset, 0);
        guint64 word_bits = fwp_die_number(die, DW_AT_byte_size, member->type->size) * 8;

        first += reader->is_big_endian ? from_top : word_bits - from_top - member->bit_size;
    }
    member->offset = first / 8;
    member->first_bit = first % 8;
}

static void read_record(FwpTypeReader *reader, Dwarf_Die *die, FwpType *type)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(FwpMember));
    Dwarf_Die child;

    fwp_die_foreach_child(child, die) {
        int tag = dwarf_tag(&child);
        FwpMember member = {0};

        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration) || !read_offset(&child, &member.offset))
            continue;
        member.type = fwp_type_reader_type_of(reader, &child);
        if (tag == DW_TAG_member && dwarf_diename(&child)) {
            member.name = keep_name(reader, dwarf_diename(&child));
            read_bits(reader, &child, &member);
            g_array_append_val(members, member);
            continue;
        }
        for (guint i = 0; i < member.type->n_members; i++) {
            FwpMember inner = member.type->members[i];

            inner.offset += member.offset;
            g_array_append_val(members, inner);
        }
    }
    type->n_members = members->len;
    type->members = (gpointer)g_array_free(members, FALSE);
}

static void fill_type(FwpTypeReader *reader, Dwarf_Die *die, FwpType *type)
{
    int tag = dwarf_tag(die);
    guint8 address_size = 0;
    Dwarf_Die unit;

    type->size = fwp_die_number(die, DW_AT_byte_size, 0);
    if (tag == DW_TAG_base_type) {
        type->kind = FWP_TYPE_NUMBER;
        type->encoding = read_encoding(die);
    } else if (tag == DW_TAG_enumeration_type) {
        type->kind = FWP_TYPE_NUMBER;
        read_enum(reader, die, type);
    } else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) {
        dwarf_diecu(die, &unit, &address_size, NULL);
        type->kind = FWP_TYPE_POINTER;
        type->size = type->size ? type->size : address_size;
        g_array_append_val(reader->pointers, ((Pointer){type, *die}));
    } else if (tag == DW_TAG_array_type) {
        read_array(reader, die, type);
    } else if (fwp_tag_is_record(tag) && !dwarf_hasattr(die, DW_AT_declaration)) {
        read_record(reader, die, type);
        type->kind = FWP_TYPE_RECORD;
    }
}

/* Goes from a typedef, a qualifier or a declaration to the type itself. */
static gboolean find_definition(FwpTypeReader *reader, Dwarf_Die *die)
{
    if (dwarf_peel_type(die, die) != 0)
        return FALSE;
    if (fwp_die_follow(die, DW_AT_signature, die) || !dwarf_hasattr(die, DW_AT_declaration) ||
        !dwarf_diename(die))
        return TRUE;
    Dwarf_Die *definition = g_hash_table_lookup(reader->offered, dwarf_diename(die));
    if (definition && dwarf_tag(definition) != DW_TAG_typedef)
        *die = *definition;
    return TRUE;
}

/* A type is named as it was first met, which is often by a typedef. */
static const FwpType *read_type(FwpTypeReader *reader, Dwarf_Die *named)
{
    Dwarf_Die die = *named;

    if (reader->depth > FWP_DIE_MAX_DEPTH || !find_definition(reader, &die))
        return &void_type;
    FwpType *type = g_hash_table_lookup(reader->read, die.addr);
    if (type)
        return type;

    g_autoptr(GString) name = g_string_new(NULL);
    fwp_die_append_type(dwarf_diename(&die) ? &die : named, name);
    type = new_type(reader);
    type->name = keep_name(reader, name->str);
    g_hash_table_insert(reader->read, die.addr, type);
    reader->depth++;
    fill_type(reader, &die, type);
    reader->depth--;
    return type;
}

const FwpType *fwp_type_reader_type_of(FwpTypeReader *reader, Dwarf_Die *die)
{
    Dwarf_Die type;

    return fwp_die_follow(die, DW_AT_type, &type) ? read_type(reader, &type) : &void_type;
}

void fwp_type_reader_finish(FwpTypeReader *reader, GHashTable *by_name)
{
    GHashTableIter offers;
    gpointer name, die;

    g_hash_table_iter_init(&offers, reader->offered);
    while (g_hash_table_iter_next(&offers, &name, &die)) {
        if (!g_hash_table_contains(by_name, name))
            g_hash_table_insert(by_name, name, (gpointer)read_type(reader, die));
    }
    for (guint i = 0; i < reader->pointers->len; i++) {
        Pointer pointer = g_array_index(reader->pointers, Pointer, i);

        pointer.type->target = fwp_type_reader_type_of(reader, &pointer.die);
    }
    g_hash_table_unref(reader->offered);
    g_hash_table_unref(reader->read);
    g_array_unref(reader->pointers);
    g_free(reader);
}
