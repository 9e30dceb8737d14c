/* DWARF's functions and their inlined copies. */
#include "program/dwarf-reader.h"
#include "program/names.h"

typedef struct {
    FwpDwarfReader *reader;
    FwpLoader *loader;
    FwpUnit *unit;
    gboolean has_namespaces;
    GArray *origins;            /* Dwarf_Die: what scopes are copies of */
    GHashTable *origin_numbers; /* by the entry's address, plus one */
    GHashTable *prefixes;       /* of functions with no linkage name, by the entry's address */
    GArray *dropped;            /* Dwarf_Die: functions that had code, but none that is live */
} Walk;

/* Where the walk is. */
typedef struct {
    guint scope; /* FWP_NO_INDEX outside live code */
    guint depth;
    const char *prefix;
} Context;

static void walk_children(Walk *walk, Dwarf_Die *parent, Context context);

static guint number_origin(Walk *walk, Dwarf_Die *die)
{
    Dwarf_Attribute link;
    Dwarf_Die origin;

    if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &link), &origin))
        origin = *die;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->origin_numbers, origin.addr));
    if (number == 0) {
        number = g_array_append_val(walk->origins, origin)->len;
        g_hash_table_insert(walk->origin_numbers, origin.addr, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static gboolean symbol_names(const FwpSymbol *symbol, Dwarf_Die *die)
{
    const char *linkage_name = fwp_die_linkage_name(die);
    const char *name = linkage_name ? linkage_name : dwarf_diename(die);
    g_autofree char *symbol_name = fwp_name_in_source(symbol->name, NULL);
    g_autofree char *die_name = fwp_name_in_source(name ? name : "", NULL);

    if (linkage_name || !fwp_name_is_mangled(symbol->name))
        return strcmp(symbol_name, die_name) == 0;
    die_name[strcspn(die_name, "<")] = '\0';
    return strstr(symbol_name, die_name) != NULL;
}

static gboolean is_live_at_zero(Walk *walk, Dwarf_Die *die, guint64 end)
{
    const GArray *symbols = walk->loader->symbols;

    for (guint i = 0; i < symbols->len && g_array_index(symbols, FwpSymbol, i).address == 0; i++) {
        const FwpSymbol *symbol = &g_array_index(symbols, FwpSymbol, i);

        if (symbol->kind == FWP_SYMBOL_FUNCTION && (symbol->size == end || symbol->size == 0) &&
            symbol_names(symbol, die)) {
            walk->reader->unit_at_zero = walk->unit;
            walk->reader->line_at_zero = fwp_die_number(die, DW_AT_decl_line, 0);
            walk->reader->end_at_zero = end;
            return TRUE;
        }
    }
    walk->unit->has_dead_function = TRUE;
    return FALSE;
}

/* Gives the function's scope, or FWP_NO_INDEX if it has no live code. */
static guint read_definition(Walk *walk, Dwarf_Die *die)
{
    guint64 mask = walk->reader->file->header.e_machine == EM_ARM ? ~(guint64)1 : G_MAXUINT64;
    guint scope = FWP_NO_INDEX;
    Dwarf_Addr base, address, end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &address, &end)) > 0;) {
        FwpRange range = {address & mask, end & mask};

        if (range.address >= range.end || !fwp_ranges_find(walk->loader->sections, range.address) ||
            (range.address == 0 && !is_live_at_zero(walk, die, range.end)))
            continue;
        if (scope == FWP_NO_INDEX)
            scope = fwp_loader_add_scope(walk->loader, number_origin(walk, die), FWP_NO_INDEX);
        range.value = scope;
        g_array_append_val(walk->loader->definitions, range);
    }
    return scope;
}

static void read_function(Walk *walk, Dwarf_Die *die, Context context)
{
    if (context.prefix && !dwarf_hasattr(die, DW_AT_linkage_name))
        g_hash_table_insert(walk->prefixes, die->addr, g_strdup(context.prefix));
    if (dwarf_hasattr(die, DW_AT_declaration))
        return;
    g_autofree char *prefix = walk->has_namespaces ? fwp_die_qualify(die, context.prefix) : NULL;
    context.prefix = prefix;
    context.scope = read_definition(walk, die);
    if (context.scope == FWP_NO_INDEX &&
        (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges)))
        g_array_append_vals(walk->dropped, die, 1);
    /* Even a dead function can hold a lambda that is alive. */
    walk_children(walk, die, context);
}

static void read_inlined(Walk *walk, Dwarf_Die *die, Context context)
{
    guint scope = fwp_loader_add_scope(walk->loader, number_origin(walk, die), context.scope);
    FwpScopeDraft *draft = fwp_loader_scope(walk->loader, scope);
    Dwarf_Addr base, address, end;

    draft->call_file =
        fwp_dwarf_file(walk->reader, walk->unit, fwp_die_number(die, DW_AT_call_file, G_MAXUINT64));
    draft->call_line = fwp_die_number(die, DW_AT_call_line, 0);
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &address, &end)) > 0;)
        fwp_ranges_append(walk->loader->inlines, (FwpRange){address, end, scope, context.depth});
    context.scope = scope;
    walk_children(walk, die, context);
}

static void walk_children(Walk *walk, Dwarf_Die *parent, Context context)
{
    Dwarf_Die child;

    if (++context.depth > FWP_DIE_MAX_DEPTH)
        return;
    fwp_die_foreach_child(child, parent) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_subprogram) {
            read_function(walk, &child, context);
        } else if (tag == DW_TAG_inlined_subroutine && context.scope != FWP_NO_INDEX) {
            read_inlined(walk, &child, context);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block || tag == DW_TAG_module) {
            walk_children(walk, &child, context);
        } else if (walk->has_namespaces && (tag == DW_TAG_namespace || fwp_tag_is_record(tag))) {
            g_autofree char *prefix = fwp_die_qualify(&child, context.prefix);

            walk_children(walk, &child, (Context){FWP_NO_INDEX, context.depth, prefix});
        }
    }
}

static void append_parameters(Dwarf_Die *function, GString *name)
{
    const char *separator = "";
    Dwarf_Die child, type;

    g_string_append_c(name, '(');
    fwp_die_foreach_child(child, function) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            !dwarf_hasattr_integrate(&child, DW_AT_artificial) &&
            fwp_die_follow(&child, DW_AT_type, &type)) {
            g_string_append(name, separator);
            fwp_die_append_type(&type, name);
            separator = ", ";
        }
    }
    g_string_append_c(name, ')');
}

/* GCC gives a C++ function that is local to its file no linkage name, so spell one out. */
static char *name_function(Walk *walk, Dwarf_Die *die, gboolean *is_loose)
{
    const char *linkage_name = fwp_die_linkage_name(die);
    const char *own_name = dwarf_diename(die);

    *is_loose = !linkage_name;
    if (linkage_name && (fwp_name_is_mangled(linkage_name) || !own_name))
        return fwp_name_in_source(linkage_name, NULL);
    if (!own_name || !fwp_die_has_namespaces(die))
        return fwp_name_in_source(own_name ? own_name : "", NULL);

    Dwarf_Die declaration = fwp_die_declaration(die);
    const char *prefix = g_hash_table_lookup(walk->prefixes, declaration.addr);
    g_autofree char *qualified = fwp_die_qualify(die, prefix);
    g_autoptr(GString) name = g_string_new(qualified);
    if (prefix || !dwarf_hasattr_integrate(die, DW_AT_external))
        append_parameters(&declaration, name);
    return g_utf8_make_valid(name->str, -1);
}

static guint declared_file(Walk *walk, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &number) != 0)
        return FWP_NO_INDEX;
    /* After link-time optimisation the attribute is in another unit than the code. */
    return fwp_dwarf_file(walk->reader, fwp_dwarf_unit(walk->reader, attribute.cu), number);
}

/* Entries with one name and one place in the source are one function, in whichever units. */
static guint find_function(Walk *walk, Dwarf_Die *die, GHashTable *functions)
{
    gboolean is_loose;
    g_autofree char *name = name_function(walk, die, &is_loose);
    guint file = declared_file(walk, die), line = fwp_die_number(die, DW_AT_decl_line, 0);
    g_autofree char *key = file == FWP_NO_INDEX && !dwarf_hasattr_integrate(die, DW_AT_external)
                               ? g_strdup_printf("%p %s", *name ? (void *)die->cu : die->addr, name)
                               : g_strdup_printf("%u %u %s", file, line, name);
    gpointer found;

    if (g_hash_table_lookup_extended(functions, key, NULL, &found))
        return GPOINTER_TO_UINT(found);
    guint function = fwp_loader_add_function(walk->loader, *name ? name : FWP_NAMELESS, file, line);
    fwp_loader_function(walk->loader, function)->is_void =
        dwarf_hasattr_integrate(die, DW_AT_prototyped) && !dwarf_hasattr_integrate(die, DW_AT_type);
    g_hash_table_insert(functions, g_steal_pointer(&key), GUINT_TO_POINTER(function));
    if (is_loose && fwp_die_has_namespaces(die))
        g_hash_table_add(walk->loader->loosely_named, GUINT_TO_POINTER(function));
    return function;
}

/* This waits for the end of the walk, as an origin can come after its copies. */
static void replace_origins_by_functions(Walk *walk, guint first_scope)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree guint *functions = g_new0(guint, walk->origins->len + 1);

    for (guint i = 0; i < walk->origins->len; i++)
        functions[i] = find_function(walk, &g_array_index(walk->origins, Dwarf_Die, i), by_key);
    for (guint i = first_scope; i < walk->loader->scopes->len; i++) {
        FwpScopeDraft *scope = fwp_loader_scope(walk->loader, i);

        scope->function = functions[scope->function];
    }
}

static void add_dropped_functions(Walk *walk)
{
    for (guint i = 0; i < walk->dropped->len; i++) {
        Dwarf_Die *die = &g_array_index(walk->dropped, Dwarf_Die, i);
        gboolean is_loose;
        g_autofree char *name = name_function(walk, die, &is_loose);

        fwp_loader_add_dropped(walk->loader, *name ? name : FWP_NAMELESS, declared_file(walk, die),
                               fwp_die_number(die, DW_AT_decl_line, 0));
    }
}

void fwp_dwarf_read_scopes(FwpDwarfReader *reader)
{
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    g_autoptr(GHashTable) origin_numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) prefixes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) dropped = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Walk walk = {reader, reader->loader, NULL, FALSE, origins, origin_numbers, prefixes, dropped};
    guint first_scope = reader->loader->scopes->len;
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;
    guint8 type;

    while (dwarf_get_units(reader->file->dwarf, cu, &cu, NULL, &type, &die, NULL) == 0) {
        if (type != DW_UT_compile && type != DW_UT_partial && type != DW_UT_skeleton)
            continue;
        walk.unit = fwp_dwarf_unit(reader, cu);
        walk.has_namespaces = fwp_die_has_namespaces(&die);
        g_ptr_array_add(reader->code_units, walk.unit);
        /* An assembler describes every alias as a function; the symbols tell them apart. */
        if (dwarf_srclang(&die) != DW_LANG_Mips_Assembler)
            walk_children(&walk, &die, (Context){FWP_NO_INDEX});
    }
    replace_origins_by_functions(&walk, first_scope);
    add_dropped_functions(&walk);
}
