/* The call tree as a flame graph that hangs from its top: everything, the threads, and a row for
 * each depth of calls, each call path as wide as its total. */
#pragma once

#include "draw/drawing.h"
#include "tables/table.h"

typedef struct FwpFlame FwpFlame;

/* May wait for the disk. Nothing else here does. */
FwpFlame *fwp_flame_new(FwpSnapshot *snapshot, const FwpFilter *filter, const FwpPalette *palette);
void fwp_flame_free(FwpFlame *flame);

int fwp_flame_height(const FwpFlame *flame);
/* Widens the box that @zoom names to the whole drawing, and fades all but @selected unless that
 * is 0. */
void fwp_flame_draw(const FwpFlame *flame, guint64 zoom, FwpFunctionId selected,
                    const FwpTheme *theme, FwpDrawing *drawing);

/* Names a spot's box, in later flame graphs of the recording too. 0 names everything. */
guint64 fwp_flame_key(const FwpFlame *flame, const FwpSpot *spot);
/* A tooltip, which the caller frees. */
char *fwp_flame_explain(const FwpFlame *flame, const FwpSpot *spot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpFlame, fwp_flame_free)
