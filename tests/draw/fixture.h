/* Recordings made row by row, and ways to ask what a drawing of them shows. With no ELF, each
 * address is a function of its own. */
#pragma once

#include "draw/batch.h"
#include "store/recording.h"
#include "store/tracker.h"
#include "support.h"

typedef struct {
    FwpSink *sink;
    const char *path;
    int fd;
    FwpLaneContext context; /* once it is finished */
} Fixture;

/* Its clock counts microseconds. */
Fixture *fixture_new(void);
void fixture_free(Fixture *fixture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

FwpSinkTrack *fixture_execution(Fixture *fixture, guint core, FwpQuality quality);
FwpSinkTrack *fixture_thread(Fixture *fixture, FwpThreadKind kind, const char *name);
FwpSinkTrack *fixture_variable(Fixture *fixture, FwpEncoding encoding, GVariant *labels);
FwpKey fixture_site(Fixture *fixture, FwpSiteKind kind, guint64 address);
FwpCore *fixture_core(Fixture *fixture);
FwpSnapshot *fixture_finish(Fixture *fixture, gint64 end);

FwpFunctionId fixture_function(const Fixture *fixture, guint64 address);
FwpDrawing *fixture_draw(Fixture *fixture, const FwpLaneType *type, guint track, FwpRange range,
                         int width);

/* Draws batches until the scene is up to date, and returns how many that took. */
guint settle(FwpScene *scene);

/* The colour of the last box over a pixel, leaving out faint lines and shades; or transparent. */
FwpColor color_at(const FwpDrawing *drawing, int x, int y);
gboolean has_label(const FwpDrawing *drawing, const char *text);
const FwpSpot *spot_at(const FwpDrawing *drawing, int x, int y);
