#include "clock.h"

#include "base/text.h"
#include "job.h"
#include "tables/filter.h"
#include "tables/profile.h"
#include "words.h"

#include <glib/gi18n.h>

struct _FwpClock {
    AdwBin parent;
    GtkLabel *label;
    FwpViewState *state;
    FwpJob *job;
};

G_DEFINE_FINAL_TYPE(FwpClock, fwp_clock, ADW_TYPE_BIN)

typedef struct {
    FwpQuestion question;
    GString *text;
} Request;

static gpointer prepare(gpointer widget)
{
    Request request = {0};

    if (!fwp_view_state_ask(FWP_CLOCK(widget)->state, &request.question))
        return NULL;
    request.text = g_string_new(NULL);
    return g_memdup2(&request, sizeof request);
}

/* Ticks are known to be cycles only where a core's execution is counted in those. */
static const char *find_tick_unit(const FwpSnapshot *snapshot)
{
    g_autoptr(GPtrArray) tracks = fwp_filter_tracks(&FWP_FILTER_ALL, snapshot, FWP_TRACK_EXECUTION);
    const char *unit = tracks->len ? fwp_track_info(tracks->pdata[0])->unit : NULL;
    gboolean is_cycles =
        g_strcmp0(unit, FWP_UNIT_CYCLES) == 0 || g_strcmp0(unit, FWP_UNIT_MODELLED_CYCLES) == 0;

    return is_cycles ? unit : FWP_UNIT_TICKS;
}

static void add_amount(GString *text, gint64 amount, const char *unit, gboolean is_exact)
{
    g_autofree char *count = fwp_count_words(amount);

    g_string_append_printf(text, "%s%s%s %s", text->len ? " · " : "", is_exact ? "" : "≈", count,
                           fwp_unit_words(unit));
}

static void work(gpointer data)
{
    Request *request = data;
    const FwpSnapshot *snapshot = request->question.snapshot;
    g_autoptr(GPtrArray) events = fwp_snapshot_events(snapshot);
    FwpFilter between = FWP_FILTER_ALL;
    FwpRange range = request->question.filter.range;

    if (fwp_range_is_all(range))
        return;
    between.range = range;
    /* With no clock, the range itself is told in ticks. */
    if (fwp_snapshot_hertz(snapshot) > 0)
        add_amount(request->text, MAX(MIN(range.to, fwp_snapshot_end(snapshot)) - range.from, 0),
                   find_tick_unit(snapshot), TRUE);
    for (guint i = 0; i < events->len; i++) {
        between.event = events->pdata[i];

        g_autoptr(FwpProfile) profile = fwp_profile_new(snapshot, &between);

        add_amount(request->text, profile->total, between.event,
                   profile->quality == FWP_QUALITY_EXACT);
    }
}

static void show(gpointer widget, gpointer request)
{
    g_autofree char *text = fwp_text_printable(((Request *)request)->text->str);

    gtk_label_set_text(FWP_CLOCK(widget)->label, text);
    gtk_widget_set_tooltip_text(widget, text);
}

static void free_request(gpointer data)
{
    Request *request = data;

    fwp_question_clear(&request->question);
    g_string_free(request->text, TRUE);
    g_free(request);
}

static const FwpJobType job_type = {prepare, work, show, free_request};

static void on_state_changed(FwpClock *clock, FwpViewChange change)
{
    if (change & FWP_VIEW_FILTER)
        fwp_job_restart(clock->job);
    else if (change & FWP_VIEW_SNAPSHOT)
        fwp_job_refresh(clock->job);
}

static void finalize(GObject *object)
{
    g_object_unref(FWP_CLOCK(object)->state);
    G_OBJECT_CLASS(fwp_clock_parent_class)->finalize(object);
}

static void fwp_clock_class_init(FwpClockClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void fwp_clock_init(FwpClock *clock)
{
    clock->job = fwp_job_new(&job_type, GTK_WIDGET(clock));
    clock->label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    adw_bin_set_child(ADW_BIN(clock), GTK_WIDGET(clock->label));
}

GtkWidget *fwp_clock_new(FwpViewState *state)
{
    FwpClock *clock = g_object_new(FWP_TYPE_CLOCK, "name", "clock-face", NULL);

    clock->state = g_object_ref(state);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), clock,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(clock);
}
