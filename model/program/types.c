/* The catalog of variables and named types. */
#include "program/elf-file.h"
#include "program/paths.h"
#include "program/private.h"
#include "program/type-reader.h"

typedef struct {
    FwpTypeStore store;
    GArray *objects;
    GHashTable *types; /* by name */
} Catalog;

typedef struct {
    Dwarf_Die die;
    guint64 address;
} Definition;

typedef struct {
    FwpTypeReader *types;
    GArray *definitions;
    GHashTable *prefixes; /* of variables, by the entry's address */
    GStringChunk *strings;
} Walk;

/* A fixed address, which clang gives as an offset where it merged variables. */
static gboolean read_address(Dwarf_Die *die, guint64 *address)
{
    Dwarf_Attribute attribute, indexed;
    Dwarf_Op *operations;
    size_t count;

    if (!dwarf_attr(die, DW_AT_location, &attribute) ||
        dwarf_getlocation(&attribute, &operations, &count) != 0 || count < 1 || count > 2 ||
        (count == 2 && operations[1].atom != DW_OP_plus_uconst))
        return FALSE;
    *address = operations->number;
    if (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index) {
        if (dwarf_getlocation_attr(&attribute, operations, &indexed) != 0 ||
            dwarf_formaddr(&indexed, address) != 0)
            return FALSE;
    } else if (operations->atom != DW_OP_addr) {
        return FALSE;
    }
    *address += count == 2 && *address ? operations[1].number : 0;
    return TRUE;
}

static void read_variable(Walk *walk, Dwarf_Die *die, const char *prefix)
{
    Definition definition = {*die};
    gboolean is_defined =
        dwarf_tag(die) == DW_TAG_variable && read_address(die, &definition.address);

    if (is_defined)
        g_array_append_val(walk->definitions, definition);
    if (prefix && (is_defined || !dwarf_hasattr(die, DW_AT_location)))
        g_hash_table_insert(walk->prefixes, die->addr, (gpointer)prefix);
}

static const char *qualify(Walk *walk, Dwarf_Die *die, const char *prefix)
{
    g_autofree char *name = fwp_die_qualify(die, prefix);

    return name ? g_string_chunk_insert_const(walk->strings, name) : NULL;
}

/* A method is defined outside its class, which is where its prefix comes from. */
static const char *qualify_function(Walk *walk, Dwarf_Die *die, const char *prefix)
{
    Dwarf_Die declaration = fwp_die_declaration(die);

    if (declaration.addr != die->addr)
        prefix = g_hash_table_lookup(walk->prefixes, declaration.addr);
    else if (prefix)
        g_hash_table_insert(walk->prefixes, die->addr, (gpointer)prefix);
    return dwarf_hasattr(die, DW_AT_declaration) ? NULL : qualify(walk, die, prefix);
}

static void walk_children(Walk *walk, Dwarf_Die *parent, const char *prefix, guint depth)
{
    Dwarf_Die child;

    if (depth > FWP_DIE_MAX_DEPTH)
        return;
    fwp_die_foreach_child(child, parent) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_variable ||
            (tag == DW_TAG_member && dwarf_hasattr(&child, DW_AT_declaration))) {
            read_variable(walk, &child, prefix);
        } else if (tag == DW_TAG_subprogram) {
            const char *name = qualify_function(walk, &child, prefix);

            if (!dwarf_hasattr(&child, DW_AT_declaration))
                walk_children(walk, &child, name, depth + 1);
        } else if (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block) {
            walk_children(walk, &child, qualify(walk, &child, prefix), depth + 1);
        } else if (fwp_tag_is_record(tag) || tag == DW_TAG_typedef ||
                   tag == DW_TAG_enumeration_type) {
            const char *name = qualify(walk, &child, prefix);

            if (dwarf_diename(&child))
                fwp_type_reader_offer(walk->types, name, &child);
            if (fwp_tag_is_record(tag) && fwp_die_has_namespaces(&child))
                walk_children(walk, &child, name, depth + 1);
        }
    }
}

static void walk_units(Walk *walk, Dwarf *dwarf)
{
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;

    while (dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0) {
        if (die.addr)
            walk_children(walk, &die, NULL, 0);
    }
}

/* The linker leaves a variable that it dropped at address 0, or at the very top. */
static gboolean is_live(const FwpProgram *program, Definition *definition, guint64 offset)
{
    const char *name = dwarf_diename(&definition->die);

    if (!name || definition->address == G_MAXUINT32 || definition->address == G_MAXUINT64)
        return FALSE;
    if (definition->address != 0)
        return TRUE;
    guint64 into;
    const char *symbol = fwp_program_data_symbol_at(program, offset, &into);
    const char *last = symbol ? strrchr(symbol, ':') : NULL;
    return symbol && strcmp(last ? last + 1 : symbol, name) == 0;
}

static const char *keep(Catalog *catalog, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return g_string_chunk_insert_const(catalog->store.strings, valid);
}

static FwpObject describe(Catalog *catalog, Walk *walk, Dwarf_Die *die)
{
    Dwarf_Die declaration = fwp_die_declaration(die), unit;
    g_autofree char *name =
        fwp_die_qualify(die, g_hash_table_lookup(walk->prefixes, declaration.addr));
    const char *unit_name = dwarf_diename(dwarf_diecu(&declaration, &unit, NULL, NULL));
    g_autofree char *file =
        unit_name ? fwp_path_join(fwp_die_string(&unit, DW_AT_comp_dir), unit_name) : NULL;

    return (FwpObject){keep(catalog, name), file ? keep(catalog, file) : NULL,
                       fwp_type_reader_type_of(walk->types, die)};
}

static void read_image(Catalog *catalog, const FwpProgram *program, const FwpImage *image)
{
    g_autoptr(FwpElfFile) file =
        image->kind == FWP_IMAGE_ELF ? fwp_elf_file_open(image->bytes, NULL) : NULL;

    if (!file || !file->dwarf)
        return;
    g_autoptr(GArray) definitions = g_array_new(FALSE, FALSE, sizeof(Definition));
    g_autoptr(GHashTable) prefixes = g_hash_table_new(NULL, NULL);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(FWP_STRING_BLOCK_SIZE);
    Walk walk = {fwp_type_reader_new(catalog->store, file->is_big_endian), definitions, prefixes,
                 strings};

    walk_units(&walk, file->dwarf);
    for (guint i = 0; i < definitions->len; i++) {
        Definition *definition = &g_array_index(definitions, Definition, i);

        if (!is_live(program, definition, image->offset))
            continue;
        FwpObject object = describe(catalog, &walk, &definition->die);
        object.address = definition->address + image->offset;
        object.is_big_endian = file->is_big_endian;
        g_array_append_val(catalog->objects, object);
    }
    fwp_type_reader_finish(walk.types, catalog->types);
}

static int compare_objects(gconstpointer left, gconstpointer right)
{
    const FwpObject *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    return order ? order : (a->address > b->address) - (a->address < b->address);
}

/* Each unit that uses a template's static member describes it again. */
static void sort_objects(GArray *objects)
{
    FwpObject *all = &g_array_index(objects, FwpObject, 0);
    guint n_kept = 0;

    g_array_sort(objects, compare_objects);
    for (guint i = 0; i < objects->len; i++) {
        if (n_kept == 0 || compare_objects(&all[n_kept - 1], &all[i]) != 0)
            all[n_kept++] = all[i];
    }
    g_array_set_size(objects, n_kept);
}

static gpointer build_catalog(const FwpProgram *program)
{
    Catalog *catalog = g_new(Catalog, 1);

    *catalog = (Catalog){
        {g_ptr_array_new_with_free_func(fwp_type_free), g_string_chunk_new(FWP_STRING_BLOCK_SIZE)},
        g_array_new(TRUE, FALSE, sizeof(FwpObject)),
        g_hash_table_new(g_str_hash, g_str_equal)};
    for (guint i = 0; i < program->images->len; i++)
        read_image(catalog, program, program->images->pdata[i]);
    sort_objects(catalog->objects);
    return catalog;
}

static void free_catalog(gpointer data)
{
    Catalog *catalog = data;

    g_hash_table_unref(catalog->types);
    g_array_unref(catalog->objects);
    g_ptr_array_unref(catalog->store.types);
    g_string_chunk_free(catalog->store.strings);
    g_free(catalog);
}

static const Catalog *get_catalog(const FwpProgram *program)
{
    return fwp_program_lazy(program, FWP_LAZY_CATALOG, build_catalog, free_catalog);
}

const FwpObject *fwp_program_objects(const FwpProgram *program, guint *n_objects)
{
    const GArray *objects = get_catalog(program)->objects;

    *n_objects = objects->len;
    return &g_array_index(objects, FwpObject, 0);
}

const FwpType *fwp_program_find_type(const FwpProgram *program, const char *name)
{
    return g_hash_table_lookup(get_catalog(program)->types, name);
}

/* From the end, as a class's own member hides its base's. */
const FwpMember *fwp_type_find_member(const FwpType *type, const char *name)
{
    for (guint i = type->n_members; i-- > 0;) {
        if (strcmp(type->members[i].name, name) == 0)
            return &type->members[i];
    }
    return NULL;
}
