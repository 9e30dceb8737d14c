/* The keyboard, which can do all that the pointer can. */
#include "draw/occurrence.h"
#include "timeline-private.h"

#define ZOOM_PER_KEY 2.0
#define RESIZE_PER_KEY 16

/* Each command has an amount, which is mostly a direction. It says whether it applied. */
typedef gboolean (*Command)(FwpTimeline *self, int amount);

static gboolean has_selection(const FwpScene *scene)
{
    return !fwp_range_equal(scene->selection, FWP_RANGE_ALL);
}

static gboolean zoom(FwpTimeline *self, int direction)
{
    const FwpScene *scene = self->scene;
    gboolean is_following = !fwp_snapshot_is_finished(scene->context.snapshot) &&
                            scene->view.range.to == fwp_scene_extent(scene).to;

    fwp_timeline_zoom(self, direction > 0 ? ZOOM_PER_KEY : 1 / ZOOM_PER_KEY,
                      is_following ? scene->width : self->pointer_x);
    return TRUE;
}

static gboolean pan(FwpTimeline *self, int direction)
{
    fwp_timeline_pan(self, direction * self->scene->view.width / 5.0);
    return TRUE;
}

static gboolean go_to_end(FwpTimeline *self, int direction)
{
    gint64 length = fwp_range_length(self->scene->view.range);
    gint64 from = direction > 0 ? fwp_scene_extent(self->scene).to : 0;

    fwp_timeline_show(self, (FwpRange){from, from + length});
    return TRUE;
}

static gboolean show_all(FwpTimeline *self, int unused)
{
    fwp_timeline_show(self, fwp_scene_extent(self->scene));
    return TRUE;
}

/* Puts @range in the middle of a view that is @length long. */
static void center(FwpTimeline *self, FwpRange range, gint64 length)
{
    gint64 from = range.from + (fwp_range_length(range) - length) / 2;

    fwp_timeline_show(self, (FwpRange){from, from + length});
}

static gboolean show_selection(FwpTimeline *self, int unused)
{
    FwpRange range = fwp_viewport_fit(self->scene->selection, fwp_scene_extent(self->scene));

    center(self, range, fwp_range_length(range) + fwp_range_length(range) / 4);
    return TRUE;
}

static gboolean select_view(FwpTimeline *self, int unused)
{
    fwp_view_state_set_range(self->state, self->scene->view.range);
    return TRUE;
}

/* Drops the range first, and then the function. */
static gboolean clear(FwpTimeline *self, int unused)
{
    FwpScene *scene = self->scene;

    if (self->drag.kind == FWP_DRAG_SELECT) {
        self->drag.kind = FWP_DRAG_NOTHING;
        scene->selection = fwp_view_state_filter(self->state)->range;
        gtk_widget_queue_draw(GTK_WIDGET(self));
    } else if (has_selection(scene)) {
        fwp_view_state_set_range(self->state, FWP_RANGE_ALL);
    } else if (scene->context.function) {
        fwp_view_state_set_function(self->state, 0);
    } else {
        return FALSE;
    }
    return TRUE;
}

/* NULL too while it is folded away. */
static FwpStrip *current_strip(const FwpTimeline *self)
{
    const FwpScene *scene = self->scene;

    return g_ptr_array_find(scene->outline->shown, scene->current, NULL) ? scene->current : NULL;
}

static void choose_and_reveal(FwpTimeline *self, FwpStrip *strip)
{
    fwp_timeline_choose(self, strip);
    gtk_adjustment_clamp_page(self->scrolling, strip->y, strip->y + strip->height);
}

static gboolean step_lane(FwpTimeline *self, int direction)
{
    GPtrArray *shown = self->scene->outline->shown;
    guint place = 0;

    if (g_ptr_array_find(shown, self->scene->current, &place))
        place += direction;
    if (place < shown->len)
        choose_and_reveal(self, shown->pdata[place]);
    return TRUE;
}

static gboolean turn_page(FwpTimeline *self, int direction)
{
    fwp_timeline_scroll(self, direction * gtk_adjustment_get_page_increment(self->scrolling));
    return TRUE;
}

static gboolean fold(FwpTimeline *self, int unused)
{
    FwpStrip *strip = current_strip(self);

    if (strip && strip->parent->lane.type)
        choose_and_reveal(self, strip = strip->parent);
    if (strip)
        fwp_timeline_fold(self, strip);
    return strip != NULL;
}

static gboolean move_lane(FwpTimeline *self, int direction)
{
    FwpStrip *strip = current_strip(self);
    FwpStrip *other = strip ? fwp_outline_sibling(self->scene->outline, strip, direction) : NULL;

    if (other) {
        fwp_outline_move(self->scene->outline, strip, other);
        choose_and_reveal(self, strip);
    }
    return TRUE;
}

static gboolean resize_lane(FwpTimeline *self, int direction)
{
    FwpStrip *strip = current_strip(self);

    if (strip) {
        fwp_outline_resize(self->scene->outline, strip, strip->height + direction * RESIZE_PER_KEY);
        choose_and_reveal(self, strip);
    }
    return TRUE;
}

typedef struct {
    FwpTimeline *timeline;
    FwpScene *scene;
    FwpSnapshot *snapshot;
    FwpSearch search;
    FwpRange found;
} Quest;

static void run_quest(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    Quest *quest = data;

    g_task_return_boolean(task,
                          fwp_occurrence_find(quest->snapshot, &quest->search, &quest->found));
}

void fwp_timeline_reveal(FwpTimeline *self, FwpRange range)
{
    FwpRange view = self->scene->view.range;
    gint64 length = MIN(fwp_range_length(range), fwp_scene_extent(self->scene).to);
    gboolean is_instant = length == 1;

    if (length > fwp_range_length(view) || (!is_instant && length < fwp_range_length(view) / 50))
        center(self, range, 3 * length);
    else if (range.from < view.from || range.to > view.to)
        center(self, range, fwp_range_length(view));
}

static void finish_quest(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autofree Quest *quest = data;
    FwpTimeline *self = quest->timeline;
    gboolean is_found = g_task_propagate_boolean(G_TASK(result), NULL);

    self->is_searching = FALSE;
    if (self->scene == quest->scene && is_found) {
        fwp_timeline_reveal(self, quest->found);
        fwp_view_state_set_range(self->state, quest->found);
    } else if (self->scene == quest->scene) {
        gtk_widget_error_bell(GTK_WIDGET(self));
    }
    fwp_snapshot_unref(quest->snapshot);
    fwp_scene_unref(quest->scene);
    g_object_unref(self);
}

static gboolean seek(FwpTimeline *self, int way)
{
    FwpScene *scene = self->scene;
    const FwpStrip *strip = current_strip(self);
    gboolean has_lane =
        strip && strip->lane.type &&
        fwp_lane_info(&strip->lane, scene->context.snapshot)->kind != FWP_TRACK_EXECUTION;
    FwpSearch search = {.seek = way};

    if (has_lane && !self->seeks_function)
        search.lane = strip->lane;
    else
        search.function = scene->context.function;
    if (self->is_searching || (!search.function && !search.lane.type))
        return FALSE;
    if (has_selection(scene))
        search.time = scene->selection.from + (way == FWP_SEEK_NEXT);
    else
        search.time = way == FWP_SEEK_NEXT ? scene->view.range.from : scene->view.range.to;

    Quest *quest = g_new(Quest, 1);
    g_autoptr(GTask) task = g_task_new(NULL, NULL, finish_quest, quest);
    *quest = (Quest){g_object_ref(self), fwp_scene_ref(scene),
                     fwp_snapshot_ref(scene->context.snapshot), search};
    self->is_searching = TRUE;
    g_task_set_task_data(task, quest, NULL);
    g_task_run_in_thread(task, run_quest);
    return TRUE;
}

static const struct {
    const char *keys;
    Command command;
    int amount;
} bindings[] = {
    {"plus|equal|KP_Add|w", zoom, 1},
    {"minus|KP_Subtract|s", zoom, -1},
    {"Left|a", pan, -1},
    {"Right|d", pan, 1},
    {"Home", go_to_end, -1},
    {"End", go_to_end, 1},
    {"0|KP_0", show_all},
    {"z", show_selection},
    {"r", select_view},
    {"Escape", clear},
    {"Up", step_lane, -1},
    {"Down", step_lane, 1},
    {"Page_Up", turn_page, -1},
    {"Page_Down", turn_page, 1},
    {"Return|KP_Enter|space", fold},
    {"<Control>Up", move_lane, -1},
    {"<Control>Down", move_lane, 1},
    {"<Shift>Up", resize_lane, -1},
    {"<Shift>Down", resize_lane, 1},
    {"n", seek, FWP_SEEK_NEXT},
    {"p", seek, FWP_SEEK_PREVIOUS},
    {"l", seek, FWP_SEEK_LONGEST},
};

static gboolean run_binding(GtkWidget *widget, GVariant *arguments, gpointer data)
{
    FwpTimeline *self = FWP_TIMELINE(widget);
    guint binding = GPOINTER_TO_UINT(data);

    return self->scene && bindings[binding].command(self, bindings[binding].amount);
}

void fwp_timeline_add_keys(GtkWidgetClass *class)
{
    for (guint i = 0; i < G_N_ELEMENTS(bindings); i++) {
        g_autoptr(GtkShortcut) shortcut =
            gtk_shortcut_new(gtk_shortcut_trigger_parse_string(bindings[i].keys),
                             gtk_callback_action_new(run_binding, GUINT_TO_POINTER(i), NULL));

        gtk_widget_class_add_shortcut(class, shortcut);
    }
}
