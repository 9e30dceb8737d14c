/* Any table of the view state's recording, kept up to date, with search, sorting and paging. */
#pragma once

#include "listing.h"
#include "view-state.h"

#include <gtk/gtk.h>

#define FWP_TYPE_TABLE_VIEW (fwp_table_view_get_type())
G_DECLARE_FINAL_TYPE(FwpTableView, fwp_table_view, FWP, TABLE_VIEW, GtkBox)

GtkWidget *fwp_table_view_new(FwpViewState *state, const FwpTableType *type);

/* What is on screen, or NULL. Take a reference to hand it to another thread. */
FwpListing *fwp_table_view_listing(FwpTableView *view);
void fwp_table_view_start_search(FwpTableView *view);
