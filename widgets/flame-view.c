#include "flame-view.h"

#include "chart.h"
#include "draw/flame.h"
#include "job.h"
#include "tables/windows.h"

#include <glib/gi18n.h>

struct _FwpFlameView {
    AdwBin parent;
    FwpChart *chart;

    FwpViewState *state;
    FwpJob *job;
    FwpFlame *flame;
    guint64 zoom;
};

G_DEFINE_FINAL_TYPE(FwpFlameView, fwp_flame_view, ADW_TYPE_BIN)

typedef struct {
    FwpQuestion question;
    FwpFlame *flame;
} Request;

static gpointer prepare(gpointer widget)
{
    Request request = {0};

    if (!fwp_view_state_ask(FWP_FLAME_VIEW(widget)->state, &request.question))
        return NULL;
    return g_memdup2(&request, sizeof request);
}

static void work(gpointer data)
{
    Request *request = data;
    FwpQuestion *question = &request->question;
    g_autoptr(GArray) windows = NULL;

    if (fwp_filter_resolve(&question->filter, question->snapshot, &windows, NULL))
        request->flame = fwp_flame_new(question->snapshot, &question->filter, &question->palette);
}

static void set_flame(FwpFlameView *view, FwpFlame *flame)
{
    g_clear_pointer(&view->flame, fwp_flame_free);
    view->flame = flame;
    gtk_widget_set_size_request(GTK_WIDGET(view->chart), -1, flame ? fwp_flame_height(flame) : 0);
    fwp_chart_redraw(view->chart);
}

static void show(gpointer widget, gpointer request)
{
    set_flame(widget, g_steal_pointer(&((Request *)request)->flame));
}

static void free_request(gpointer data)
{
    Request *request = data;

    fwp_question_clear(&request->question);
    g_clear_pointer(&request->flame, fwp_flame_free);
    g_free(request);
}

static const FwpJobType job_type = {prepare, work, show, free_request};

static void draw(gpointer owner, const FwpTheme *theme, FwpDrawing *drawing)
{
    FwpFlameView *view = owner;

    if (view->flame)
        fwp_flame_draw(view->flame, view->zoom, fwp_view_state_function(view->state), theme,
                       drawing);
}

static char *explain(gpointer view, const FwpSpot *spot)
{
    return fwp_flame_explain(FWP_FLAME_VIEW(view)->flame, spot);
}

static void pick(gpointer view, const FwpSpot *spot)
{
    fwp_view_state_set_function(FWP_FLAME_VIEW(view)->state, spot->function);
}

static void zoom(gpointer owner, const FwpSpot *spot)
{
    FwpFlameView *view = owner;

    view->zoom = fwp_flame_key(view->flame, spot);
    fwp_chart_redraw(view->chart);
}

static const FwpChartType chart_type = {draw, explain, pick, zoom};

static void on_state_changed(FwpFlameView *view, FwpViewChange change)
{
    if (change & FWP_VIEW_RECORDING) {
        view->zoom = 0;
        set_flame(view, NULL);
    }
    if (change & FWP_VIEW_FILTER)
        fwp_job_restart(view->job);
    else if (change & FWP_VIEW_SNAPSHOT)
        fwp_job_refresh(view->job);
    fwp_chart_redraw(view->chart);
}

static void finalize(GObject *object)
{
    FwpFlameView *view = FWP_FLAME_VIEW(object);

    g_object_unref(view->state);
    g_clear_pointer(&view->flame, fwp_flame_free);
    G_OBJECT_CLASS(fwp_flame_view_parent_class)->finalize(object);
}

static void fwp_flame_view_class_init(FwpFlameViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void fwp_flame_view_init(FwpFlameView *view)
{
    view->job = fwp_job_new(&job_type, GTK_WIDGET(view));
    view->chart = fwp_chart_new(&chart_type, view, "flame", _("Flame graph"));
    adw_bin_set_child(ADW_BIN(view), g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", view->chart,
                                                  "hscrollbar-policy", GTK_POLICY_NEVER, NULL));
}

GtkWidget *fwp_flame_view_new(FwpViewState *state)
{
    FwpFlameView *view = g_object_new(FWP_TYPE_FLAME_VIEW, NULL);

    view->state = g_object_ref(state);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), view,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(view);
}
