#include "memory.h"

#define RECENT_LIMIT 8

static char *file_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "fwprof", "window.ini", NULL);
}

/* Read each time, since another window may have written it. */
static GKeyFile *load(void)
{
    g_autofree char *path = file_path();
    GKeyFile *file = g_key_file_new();

    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    return file;
}

GStrv fwp_memory_get(const char *group, const char *key)
{
    g_autoptr(GKeyFile) file = load();
    GStrv values = g_key_file_get_string_list(file, group, key, NULL, NULL);

    return values ? values : g_new0(char *, 1);
}

/* Losing this file costs little, so it is not worth an error, or waiting for the disk. */
void fwp_memory_set(const char *group, const char *key, const char *const *values)
{
    g_autoptr(GKeyFile) file = load();
    g_autofree char *path = file_path();
    g_autofree char *folder = g_path_get_dirname(path);

    g_key_file_set_string_list(file, group, key, values, g_strv_length((GStrv)values));

    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);

    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

GStrv fwp_memory_recent(void)
{
    return fwp_memory_get("files", "recent");
}

void fwp_memory_add_recent(const char *path)
{
    g_auto(GStrv) old = fwp_memory_recent();
    const char *recent[RECENT_LIMIT + 1] = {path};

    if (!g_utf8_validate(path, -1, NULL))
        return;
    for (guint i = 0, n = 1; old[i] && n < RECENT_LIMIT; i++) {
        if (!g_str_equal(old[i], path))
            recent[n++] = old[i];
    }
    fwp_memory_set("files", "recent", recent);
}
