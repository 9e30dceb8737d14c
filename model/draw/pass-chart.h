/* A region's passes as a histogram and as a plot over time. Each spot of a chart counts the passes
 * of a bar, with their least and greatest net value and the range of the longest one. */
#pragma once

#include "draw/drawing.h"
#include "tables/pass-list.h"

typedef struct FwpPassChart FwpPassChart;

/* Reads every pass that @filter lets through, so it may wait for the disk. Drawing does not. */
FwpPassChart *fwp_pass_chart_new(FwpSnapshot *snapshot, const FwpFilter *filter,
                                 const char *region);
void fwp_pass_chart_free(FwpPassChart *chart);

/* Both point out @chosen, which may be NULL. */
void fwp_pass_chart_draw_histogram(const FwpPassChart *chart, const FwpPass *chosen,
                                   const FwpTheme *theme, FwpDrawing *drawing);
void fwp_pass_chart_draw_history(const FwpPassChart *chart, const FwpPass *chosen,
                                 const FwpTheme *theme, FwpDrawing *drawing);
/* A tooltip, which the caller frees. */
char *fwp_pass_chart_explain(const FwpSpot *spot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpPassChart, fwp_pass_chart_free)
