#include "pool-control.h"

#include "store/query.h"

#include <glib/gi18n.h>

#define STEP 100

static void on_state_changed(GtkWidget *control, FwpViewChange change, FwpViewState *state)
{
    const FwpSnapshot *snapshot = fwp_view_state_snapshot(state);
    gboolean is_sampled = FALSE;

    for (guint i = 0; snapshot && i < fwp_snapshot_n_tracks(snapshot); i++)
        is_sampled |=
            fwp_track_info(fwp_snapshot_track(snapshot, i))->quality == FWP_QUALITY_SAMPLED;
    gtk_widget_set_visible(control, is_sampled && fwp_snapshot_timing(snapshot) != FWP_TIMING_NONE);
}

GtkWidget *fwp_pool_control_new(FwpViewState *state, GtkWidget *timeline)
{
    const GParamSpecUInt *limits = G_PARAM_SPEC_UINT(
        g_object_class_find_property(G_OBJECT_GET_CLASS(timeline), "sample-pool"));
    GtkWidget *size = gtk_spin_button_new_with_range(limits->minimum, limits->maximum, STEP);
    GtkWidget *control = g_object_new(
        GTK_TYPE_BOX, "spacing", 6, "margin-start", 12, "visible", FALSE, "tooltip-text",
        _("How many samples each point of a load lane rests on: more is smoother, and fewer shows "
          "brief changes"),
        NULL);

    gtk_widget_set_name(size, "sample-pool");
    gtk_box_append(GTK_BOX(control), g_object_new(GTK_TYPE_LABEL, "label", _("Sample pool"),
                                                  "mnemonic-widget", size, NULL));
    gtk_box_append(GTK_BOX(control), size);
    g_object_bind_property(timeline, "sample-pool", size, "value",
                           G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
    g_signal_connect_object(state, "changed", G_CALLBACK(on_state_changed), control,
                            G_CONNECT_SWAPPED);
    return control;
}
