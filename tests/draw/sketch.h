/* Recordings made row by row, and ways to ask what a drawing of them shows. With no ELF, each
 * address is a function of its own. */
#pragma once

#include "draw/batch.h"
#include "fixture.h"

typedef struct {
    Fixture *fixture;
    FwpSink *sink;          /* the fixture's */
    FwpLaneContext context; /* once it is finished */
} Sketch;

/* Its clock counts microseconds. */
Sketch *sketch_new(void);
void sketch_free(Sketch *sketch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketch, sketch_free)

FwpSinkTrack *sketch_execution(Sketch *sketch, guint core, FwpQuality quality);
FwpSinkTrack *sketch_thread(Sketch *sketch, FwpThreadKind kind, const char *name);
FwpSinkTrack *sketch_variable(Sketch *sketch, FwpEncoding encoding, GVariant *labels);
FwpKey sketch_site(Sketch *sketch, FwpSiteKind kind, guint64 address);
FwpCore *sketch_core(Sketch *sketch);
FwpSnapshot *sketch_finish(Sketch *sketch, gint64 end);

FwpFunctionId sketch_function(const Sketch *sketch, guint64 address);
FwpDrawing *sketch_draw(Sketch *sketch, const FwpLaneType *type, guint track, FwpRange range,
                        int width);

/* Draws batches until the scene is up to date, and returns how many that took. */
guint settle(FwpScene *scene);

/* The colour of the last box over a pixel, leaving out faint lines and shades; or transparent. */
FwpColor color_at(const FwpDrawing *drawing, int x, int y);
gboolean has_label(const FwpDrawing *drawing, const char *text);
const FwpSpot *spot_at(const FwpDrawing *drawing, int x, int y);
