/* What every pane looks at: the snapshot and the user's selection, with back and forward.
 * Lives on the GTK thread. After any change it emits "changed" with the FwpViewChange flags. */
#pragma once

#include "tables/table.h"

#define FWP_TYPE_VIEW_STATE (fwp_view_state_get_type())
G_DECLARE_FINAL_TYPE(FwpViewState, fwp_view_state, FWP, VIEW_STATE, GObject)

typedef enum {
    FWP_VIEW_RECORDING = 1 << 0, /* another recording, or none; the selection starts afresh */
    FWP_VIEW_SNAPSHOT = 1 << 1,  /* new data */
    FWP_VIEW_FILTER = 1 << 2,    /* range, thread, core, event or inlines */
    FWP_VIEW_FUNCTION = 1 << 3,
} FwpViewChange;

FwpViewState *fwp_view_state_new(void);

/* NULL while nothing is open. Take a reference to hand it to another thread. */
FwpSnapshot *fwp_view_state_snapshot(FwpViewState *state);
void fwp_view_state_set_recording(FwpViewState *state, FwpSnapshot *first_snapshot);
void fwp_view_state_set_snapshot(FwpViewState *state, FwpSnapshot *snapshot);

/* Its strings are interned, so a copy may go to another thread. */
const FwpFilter *fwp_view_state_filter(FwpViewState *state);
void fwp_view_state_set_range(FwpViewState *state, FwpRange range);
void fwp_view_state_set_thread(FwpViewState *state, const char *name);
void fwp_view_state_set_core(FwpViewState *state, guint core);

FwpFunctionId fwp_view_state_function(FwpViewState *state);
void fwp_view_state_set_function(FwpViewState *state, FwpFunctionId function);

/* Shows all threads and cores over the whole time again, as one step. */
void fwp_view_state_clear_filter(FwpViewState *state);

/* Each change of the filter or the function is a step. @steps is -1 for back and 1 for forward. */
gboolean fwp_view_state_can_go(FwpViewState *state, int steps);
void fwp_view_state_go(FwpViewState *state, int steps);
