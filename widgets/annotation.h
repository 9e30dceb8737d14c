/* What the profile says of each line of one source file, read from the `lines` table.
 * Once made it is immutable and counted by reference, so any thread may read it. */
#pragma once

#include "tables/table.h"

typedef struct {
    const char *id;    /* as in the `coverage` column */
    const char *title; /* marked with N_() */
    const char *mark;  /* so that colour is never the only sign */
    const char *color;
    gboolean is_sampled;
    gboolean is_tinted; /* it needs attention, so the whole line takes its colour */
    gboolean is_uncovered;
} FwpCoverageStyle;

/* Ends with an entry whose id is NULL. */
extern const FwpCoverageStyle fwp_coverage_styles[];

typedef struct {
    const FwpCoverageStyle *coverage;
    char *count, *self, *percent; /* as people read them; empty when unknown or nothing */
    char *missed;                 /* the same, for why it is only partly executed */
    double heat;                  /* its share of the file's hottest line */
} FwpLineNote;

typedef struct {
    FwpTable *table;
    GHashTable *notes;  /* from a line's number to its FwpLineNote */
    guint hottest_line; /* of the function; 0 when it took no time */
    const char *unit;   /* as people read it */
    gboolean is_sampled;
} FwpAnnotation;

FwpAnnotation *fwp_annotation_new(FwpTable *lines, FwpFunctionId function);
FwpAnnotation *fwp_annotation_ref(FwpAnnotation *annotation);
void fwp_annotation_unref(FwpAnnotation *annotation);

/* Lines count from 1. NULL for a line with no code, or when @annotation is NULL. */
const FwpLineNote *fwp_annotation_note(const FwpAnnotation *annotation, guint line);
/* The same as a sentence. The caller frees it. */
char *fwp_annotation_describe(const FwpAnnotation *annotation, guint line);

/* The next line in @direction, 1 or -1, going round at the end; 0 if all are covered. */
guint fwp_annotation_find_uncovered(const FwpAnnotation *annotation, guint from, int direction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpAnnotation, fwp_annotation_unref)
