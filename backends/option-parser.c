#include "option-parser.h"

#include <glib/gi18n.h>

typedef struct {
    const FwpBackend *backend;
    FwpOptions *options;
} Target;

static gboolean parse_flag(const char *flag, const char *value, gpointer data, GError **error)
{
    const Target *target = data;

    return fwp_backend_set_option(target->backend, target->options, flag + strlen("--"), value,
                                  error);
}

GOptionGroup *fwp_option_group_new(const FwpBackend *backend, FwpOptions *options)
{
    g_autoptr(GPtrArray) all = fwp_backend_options(backend);
    GOptionGroup *group =
        g_option_group_new(backend->id, _(backend->title), _(backend->summary),
                           g_memdup2(&(Target){backend, options}, sizeof(Target)), g_free);

    g_option_group_set_translation_domain(group, GETTEXT_PACKAGE);
    for (guint i = 0; i < all->len; i++) {
        const FwpOption *option = all->pdata[i];
        /* As file names, values pass unconverted, so that UTF-8 works in the C locale too. */
        GOptionFlags flags =
            option->type == FWP_OPTION_FLAG ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
        GOptionEntry entries[] = {
            {option->name, 0, flags, G_OPTION_ARG_CALLBACK, parse_flag, option->help,
             option->placeholder},
            G_OPTION_ENTRY_NULL,
        };

        g_option_group_add_entries(group, entries);
    }
    return group;
}
