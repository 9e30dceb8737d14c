/* Times as people read them: in seconds where the clock is known, and otherwise in ticks or, where
 * times only give the order, in events. The caller frees every result. */
#pragma once

#include "draw/viewport.h"

typedef struct {
    int x;
    char *label; /* NULL on a minor mark */
} FwpMark;

typedef struct {
    GArray *marks;
    char *origin; /* what the labels count from or in, or NULL when they speak for themselves */
} FwpRuler;

FwpRuler *fwp_ruler_new(const FwpSnapshot *snapshot, const FwpViewport *view);
void fwp_ruler_free(FwpRuler *ruler);

/* With enough digits to tell one pixel of @view from the next. */
char *fwp_ruler_format_time(const FwpSnapshot *snapshot, const FwpViewport *view, gint64 time);
char *fwp_ruler_format_length(const FwpSnapshot *snapshot, gint64 ticks);

/* The first of 1, 2, 5, 10, 20 and so on, in any decade, that is not below @least. */
double fwp_round_step(double least);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpRuler, fwp_ruler_free)
