/* Shows a drawing whose spots can be pointed at, clicked, or reached with the arrow keys. */
#pragma once

#include "draw/drawing.h"

#include <gtk/gtk.h>

#define FWP_TYPE_CHART (fwp_chart_get_type())
G_DECLARE_FINAL_TYPE(FwpChart, fwp_chart, FWP, CHART, GtkWidget)

typedef struct {
    void (*draw)(gpointer owner, const FwpTheme *theme, FwpDrawing *drawing);
    /* Gives a tooltip, which the caller frees. */
    char *(*explain)(gpointer owner, const FwpSpot *spot);
    /* A click or Space; and a double click or Enter. */
    void (*pick)(gpointer owner, const FwpSpot *spot);
    void (*activate)(gpointer owner, const FwpSpot *spot);
} FwpChartType;

/* @owner must outlive it. @title is for screen readers. */
FwpChart *fwp_chart_new(const FwpChartType *type, gpointer owner, const char *name,
                        const char *title);
/* Call whenever what it is drawn from has changed. */
void fwp_chart_redraw(FwpChart *chart);
