/* A scene as three drawings of its whole size, to be painted in this order. They use the lanes'
 * newest drawings, moved and stretched to the scene's view, and so are ready at once. The caller
 * frees them. */
#pragma once

#include "draw/scene.h"

#define FWP_NO_POINTER (-1)

FwpDrawing *fwp_compose_lanes(const FwpScene *scene);
/* The overview and the ruler, which hide the lanes that are scrolled under them. */
FwpDrawing *fwp_compose_header(const FwpScene *scene);
/* What moves with the pointer: the selection, a line at @pointer_x, and the readings there. */
FwpDrawing *fwp_compose_marks(const FwpScene *scene, int pointer_x);

/* All three, with no pointer, in an array that owns them. */
GPtrArray *fwp_compose_all(const FwpScene *scene);
