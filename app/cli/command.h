/* A command of the fwprof program is a constant struct, and one line in main.c. */
#pragma once

#include "backend.h"

typedef struct FwpCommand {
    const char *name;
    const char *arguments; /* "INPUT" */
    const char *summary;   /* marked with N_() */
    const char *examples;  /* command lines, each indented and ending with a newline */
    /* @arguments are those after the command's name, and end with NULL. */
    gboolean (*run)(const struct FwpCommand *command, GStrv arguments, GError **error);
} FwpCommand;

extern const FwpCommand fwp_record_command, fwp_report_command, fwp_export_command,
    fwp_compare_command, fwp_check_command, fwp_merge_command, fwp_rerun_command, fwp_open_command,
    fwp_demo_command, fwp_list_command, fwp_doctor_command;

/* A parser with the command's help, its own @entries and, unless @backend is NULL, a flag for each
 * of the backend's options, which go into @options. */
GOptionContext *fwp_command_parser(const FwpCommand *command, const GOptionEntry *entries,
                                   const FwpBackend *backend, FwpOptions *options);

/* Returns what is left of @arguments after the flags, which must be from @least to @most words.
 * Exits after printing the help, if that is asked for. */
GStrv fwp_command_parse(const FwpCommand *command, GOptionContext *parser, GStrv arguments,
                        guint least, guint most, GError **error);

/* Fails as wrong usage, pointing to the command's help. */
gboolean fwp_command_misused(const FwpCommand *command, const char *cause, GError **error);

/* A flag with a value, which is kept unconverted so that UTF-8 works in the C locale too. */
#define FWP_VALUE_FLAG(name, letter, variable, help, placeholder)                                  \
    {                                                                                              \
        name, letter, G_OPTION_FLAG_NONE, G_OPTION_ARG_FILENAME, variable, help, placeholder       \
    }
