#include "command.h"

#include "base/error.h"
#include "option-parser.h"

#include <glib/gi18n.h>

GOptionContext *fwp_command_parser(const FwpCommand *command, const GOptionEntry *entries,
                                   const FwpBackend *backend, FwpOptions *options)
{
    GOptionContext *parser = g_option_context_new(command->arguments);
    g_autofree char *program = g_strconcat("fwprof ", command->name, NULL);
    g_autofree char *examples = g_strconcat(_("Examples:"), "\n", command->examples, NULL);

    g_set_prgname(program);
    g_option_context_set_summary(parser, _(command->summary));
    g_option_context_set_description(parser, examples);
    if (backend)
        g_option_context_set_main_group(parser, fwp_option_group_new(backend, options));
    if (entries)
        g_option_context_add_main_entries(parser, entries, GETTEXT_PACKAGE);
    return parser;
}

gboolean fwp_command_misused(const FwpCommand *command, const char *cause, GError **error)
{
    return fwp_fail(error, FWP_ERROR_USAGE, _("%s; see “fwprof %s --help”"), cause, command->name);
}

GStrv fwp_command_parse(const FwpCommand *command, GOptionContext *parser, GStrv arguments,
                        guint least, guint most, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GError) failure = NULL;

    g_strv_builder_add(builder, command->name);
    g_strv_builder_addv(builder, (const char **)arguments);

    g_auto(GStrv) words = g_strv_builder_end(builder);

    if (!g_option_context_parse_strv(parser, &words, &failure)) {
        fwp_command_misused(command, failure->message, error);
        return NULL;
    }

    GStrv left = words + 1 + (g_strcmp0(words[1], "--") == 0);
    guint n_left = g_strv_length(left);

    if (n_left >= least && n_left <= most)
        return g_strdupv(left);

    g_autofree char *cause = n_left < least
                                 ? g_strdup_printf(_("%s is missing"), command->arguments)
                                 : g_strdup_printf(_("“%s” is one argument too many"), left[most]);

    fwp_command_misused(command, cause, error);
    return NULL;
}
