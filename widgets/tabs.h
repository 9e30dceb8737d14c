/* A tab for each table that has anything to say about the recording, the most used first. */
#pragma once

#include "table-view.h"

#define FWP_TYPE_TABS (fwp_tabs_get_type())
G_DECLARE_FINAL_TYPE(FwpTabs, fwp_tabs, FWP, TABS, GtkBox)

GtkWidget *fwp_tabs_new(FwpViewState *state);

/* The table in front, or NULL if that is the flame graph. */
FwpTableView *fwp_tabs_table(FwpTabs *self);
/* Brings the tab @id to the front, as soon as it has anything to say. */
void fwp_tabs_present(FwpTabs *self, const char *id);
