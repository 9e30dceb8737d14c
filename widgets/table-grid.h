/* The rows and columns of a listing. It knows nothing of where listings come from, and emits:
 *   "sorted" when the user picks another order,
 *   "picked" (guint row) when the user selects a row,
 *   "activated" (guint row) on a double click or Enter. */
#pragma once

#include "listing.h"

#include <adwaita.h>

#define FWP_TYPE_TABLE_GRID (fwp_table_grid_get_type())
G_DECLARE_FINAL_TYPE(FwpTableGrid, fwp_table_grid, FWP, TABLE_GRID, AdwBin)

/* The columns in @hidden_ids, a list that ends with NULL or is NULL, are never shown. */
GtkWidget *fwp_table_grid_new(const FwpTableType *type, const char *const *hidden_ids);

/* The selection stays with its row's key. NULL empties the grid and forgets the selection. */
void fwp_table_grid_set_listing(FwpTableGrid *grid, FwpListing *listing);
FwpListing *fwp_table_grid_listing(FwpTableGrid *grid);

/* Fills in the sort column and its direction. */
void fwp_table_grid_get_sort(FwpTableGrid *grid, FwpArrangement *arrangement);

/* Selects the first row of @function, unless one of its rows is selected already. */
void fwp_table_grid_select_function(FwpTableGrid *grid, FwpFunctionId function, gboolean scroll);
void fwp_table_grid_scroll_to(FwpTableGrid *grid, guint position);
