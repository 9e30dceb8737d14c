#include "firmware.h"

char *shell(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Outcome) outcome =
        run_program("sh", "-ec", "cd \"$0\"; eval \"$1\"", scratch_path("."), command);
    if (outcome->status != 0)
        g_error("%s: %s", command, outcome->err);
    return g_steal_pointer(&outcome->out);
}

FwpProgram *try_load(FwpImageKind kind, const char *const *names, GError **error)
{
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func((GDestroyNotify)fwp_image_free);

    for (guint i = 0; names[i]; i++) {
        FwpImage *image = fwp_image_read(kind, scratch_path(names[i]), error);

        if (!image)
            return NULL;
        g_ptr_array_add(images, image);
    }
    return fwp_program_new(images, error);
}

FwpProgram *load(FwpImageKind kind, const char *const *names)
{
    g_autoptr(GError) error = NULL;
    FwpProgram *program = try_load(kind, names, &error);

    g_assert_no_error(error);
    return program;
}

FwpProgram *build(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    run_shell("%s -o firmware.elf", command);
    return load_elf("firmware.elf");
}

static const FwpFunction *find_functions(const FwpProgram *program, const char *name, guint *count)
{
    guint n_functions;
    const FwpFunction *functions = fwp_program_functions(program, &n_functions), *found = NULL;

    *count = 0;
    for (guint i = 0; i < n_functions; i++) {
        if (strcmp(functions[i].name, name) == 0) {
            found = &functions[i];
            ++*count;
        }
    }
    return found;
}

guint count_functions(const FwpProgram *program, const char *name)
{
    guint count;

    find_functions(program, name, &count);
    return count;
}

const FwpFunction *function_named(const FwpProgram *program, const char *name)
{
    guint count;
    const FwpFunction *function = find_functions(program, name, &count);

    if (count != 1)
        g_error("%u functions are named %s", count, name);
    return function;
}

guint file_named(const FwpProgram *program, const char *name)
{
    guint n_files;
    const char *const *files = fwp_program_files(program, &n_files);

    for (guint i = 0; i < n_files; i++) {
        if (g_str_has_suffix(files[i], name))
            return i;
    }
    g_error("No file is named %s", name);
}

guint64 address_of(const FwpProgram *program, const char *symbol)
{
    guint64 address = 0, size;

    if (!fwp_program_find_symbol(program, symbol, &address, &size))
        g_error("No symbol is named %s", symbol);
    return address;
}

const char *name_at(const FwpProgram *program, guint64 address)
{
    const FwpBody *body = fwp_program_body_at(program, address);

    return body ? body->function->name : NULL;
}

void assert_error_says(GError **error, const char *words)
{
    g_assert_nonnull(*error);
    if (!strstr((*error)->message, words) || strchr((*error)->message, '\n'))
        g_error("“%s” is not one line that holds “%s”", (*error)->message, words);
    g_clear_error(error);
}
