/* Any table of the view state's recording, kept up to date, with search, sorting and paging.
 * It emits "picked" (guint row) when the user selects a row. */
#pragma once

#include "listing.h"
#include "view-state.h"

#include <gtk/gtk.h>

#define FWP_TYPE_TABLE_VIEW (fwp_table_view_get_type())
G_DECLARE_FINAL_TYPE(FwpTableView, fwp_table_view, FWP, TABLE_VIEW, GtkBox)

/* Every member is optional. */
typedef struct {
    /* On a worker thread, instead of fwp_table_build(). */
    FwpTable *(*build)(const FwpTableType *type, const FwpQuestion *question, GError **error);
    FwpViewChange needs;           /* what that reads, other than the snapshot and the filter */
    const char *const *hidden_ids; /* of columns */
    gboolean is_bare;              /* has no search bar until one is asked for */
    const char *hint;              /* shown when there are no rows; marked with N_() */
    gboolean has_lines; /* a row with a `line` is about that line, not its whole function */
} FwpTableSource;

/* @source must be static, or NULL. */
GtkWidget *fwp_table_view_new(FwpViewState *state, const FwpTableType *type,
                              const FwpTableSource *source);

/* What is on screen, or NULL. Take a reference to hand it to another thread. */
FwpListing *fwp_table_view_listing(FwpTableView *view);
void fwp_table_view_start_search(FwpTableView *view);
