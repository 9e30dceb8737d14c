/* The panes around one view state: the timeline, a tab for each table, the source, the status. */
#pragma once

#include "source-view.h"
#include "tabs.h"
#include "timeline.h"

#define FWP_TYPE_WORKSPACE (fwp_workspace_get_type())
G_DECLARE_FINAL_TYPE(FwpWorkspace, fwp_workspace, FWP, WORKSPACE, GtkBox)

FwpWorkspace *fwp_workspace_new(FwpViewState *state);

FwpTimeline *fwp_workspace_timeline(FwpWorkspace *workspace);
FwpSourceView *fwp_workspace_source(FwpWorkspace *workspace);
FwpTabs *fwp_workspace_tabs(FwpWorkspace *workspace);
