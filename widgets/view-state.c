#include "view-state.h"

#define HISTORY_LIMIT 1000

typedef struct {
    FwpFilter filter;
    FwpFunctionId function;
} Selection;

struct _FwpViewState {
    GObject parent;
    FwpSnapshot *snapshot;
    Selection now;
    GArray *history; /* of Selection; holds @now at @position */
    guint position;
};

G_DEFINE_FINAL_TYPE(FwpViewState, fwp_view_state, G_TYPE_OBJECT)

static guint changed_signal;

static void forget_history(FwpViewState *state)
{
    state->now = (Selection){FWP_FILTER_ALL};
    state->position = 0;
    g_array_set_size(state->history, 0);
    g_array_append_val(state->history, state->now);
}

static void replace_snapshot(FwpViewState *state, FwpSnapshot *snapshot)
{
    FwpSnapshot *old = state->snapshot;

    state->snapshot = snapshot ? fwp_snapshot_ref(snapshot) : NULL;
    g_clear_pointer(&old, fwp_snapshot_unref);
}

static void finalize(GObject *object)
{
    FwpViewState *state = FWP_VIEW_STATE(object);

    replace_snapshot(state, NULL);
    g_array_unref(state->history);
    G_OBJECT_CLASS(fwp_view_state_parent_class)->finalize(object);
}

static void fwp_view_state_class_init(FwpViewStateClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    changed_signal = g_signal_new("changed", FWP_TYPE_VIEW_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void fwp_view_state_init(FwpViewState *state)
{
    state->history = g_array_new(FALSE, FALSE, sizeof(Selection));
    forget_history(state);
}

FwpViewState *fwp_view_state_new(void)
{
    return g_object_new(FWP_TYPE_VIEW_STATE, NULL);
}

FwpSnapshot *fwp_view_state_snapshot(FwpViewState *state)
{
    return state->snapshot;
}

void fwp_view_state_set_recording(FwpViewState *state, FwpSnapshot *first_snapshot)
{
    replace_snapshot(state, first_snapshot);
    forget_history(state);
    g_signal_emit(state, changed_signal, 0,
                  FWP_VIEW_RECORDING | FWP_VIEW_SNAPSHOT | FWP_VIEW_FILTER | FWP_VIEW_FUNCTION);
}

void fwp_view_state_set_snapshot(FwpViewState *state, FwpSnapshot *snapshot)
{
    if (snapshot == state->snapshot)
        return;
    replace_snapshot(state, snapshot);
    g_signal_emit(state, changed_signal, 0, FWP_VIEW_SNAPSHOT);
}

static FwpViewChange compare(const Selection *one, const Selection *other)
{
    const FwpFilter *a = &one->filter, *b = &other->filter;
    gboolean same_filter = a->range.from == b->range.from && a->range.to == b->range.to &&
                           a->thread == b->thread && a->core == b->core && a->event == b->event &&
                           a->inlines == b->inlines;

    return (same_filter ? 0 : FWP_VIEW_FILTER) |
           (one->function == other->function ? 0 : FWP_VIEW_FUNCTION);
}

static void move_to(FwpViewState *state, guint position)
{
    const Selection *next = &g_array_index(state->history, Selection, position);
    FwpViewChange change = compare(&state->now, next);

    state->now = *next;
    state->position = position;
    g_signal_emit(state, changed_signal, 0, change);
}

static void take_step(FwpViewState *state, const Selection *next)
{
    if (!compare(&state->now, next))
        return;
    g_array_set_size(state->history, state->position + 1);
    g_array_append_vals(state->history, next, 1);
    if (state->history->len > HISTORY_LIMIT)
        g_array_remove_index(state->history, 0);
    move_to(state, state->history->len - 1);
}

const FwpFilter *fwp_view_state_filter(FwpViewState *state)
{
    return &state->now.filter;
}

void fwp_view_state_set_range(FwpViewState *state, FwpRange range)
{
    Selection next = state->now;

    next.filter.range = range;
    take_step(state, &next);
}

void fwp_view_state_set_thread(FwpViewState *state, const char *name)
{
    Selection next = state->now;

    next.filter.thread = g_intern_string(name);
    take_step(state, &next);
}

void fwp_view_state_set_core(FwpViewState *state, guint core)
{
    Selection next = state->now;

    next.filter.core = core;
    take_step(state, &next);
}

void fwp_view_state_clear_filter(FwpViewState *state)
{
    Selection next = state->now;

    next.filter.range = FWP_RANGE_ALL;
    next.filter.thread = NULL;
    next.filter.core = FWP_ANY_CORE;
    take_step(state, &next);
}

FwpFunctionId fwp_view_state_function(FwpViewState *state)
{
    return state->now.function;
}

void fwp_view_state_set_function(FwpViewState *state, FwpFunctionId function)
{
    Selection next = state->now;

    next.function = function;
    take_step(state, &next);
}

gboolean fwp_view_state_can_go(FwpViewState *state, int steps)
{
    gint64 position = (gint64)state->position + steps;

    return position >= 0 && position < state->history->len;
}

void fwp_view_state_go(FwpViewState *state, int steps)
{
    if (fwp_view_state_can_go(state, steps))
        move_to(state, state->position + steps);
}
