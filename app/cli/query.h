/* What the commands that read an input share: its flags, opening it, and the filter. */
#pragma once

#include "command.h"
#include "tables/table.h"

typedef struct {
    FwpOptions *options;
    char *input;
    char *from, *to, *thread, *core, *event;
    gboolean inlines;

    FwpSnapshot *snapshot;
    FwpFilter filter;
} FwpQuery;

/* Parses INPUT, the shared flags and the command's own @entries into a zeroed @query. */
gboolean fwp_query_parse(FwpQuery *query, const FwpCommand *command, const GOptionEntry *entries,
                         GStrv arguments, GError **error);
/* Opens or imports the input, and fills in the snapshot and the filter. */
gboolean fwp_query_open(FwpQuery *query, GError **error);
void fwp_query_clear(FwpQuery *query);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwpQuery, fwp_query_clear)
