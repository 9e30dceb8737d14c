/* One cell of a table: its text, and a bar, a function's colour or a tree's arrow to go with it. */
#pragma once

#include "listing.h"

#include <gtk/gtk.h>

#define FWP_TYPE_TABLE_CELL (fwp_table_cell_widget_get_type())
G_DECLARE_FINAL_TYPE(FwpTableCell, fwp_table_cell_widget, FWP, TABLE_CELL, GtkWidget)

/* A click on its arrow activates the action "table.fold" with the row's key. */
GtkWidget *fwp_table_cell_widget_new(const FwpTableType *type, guint column);
void fwp_table_cell_widget_show(FwpTableCell *cell, const FwpListing *listing, guint position);

gboolean fwp_column_is_text(const FwpColumn *column);
/* The pixels that the column's cells need beside their text. */
int fwp_column_extra_width(const FwpTableType *type, guint column);
