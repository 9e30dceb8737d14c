/* Paints drawings with cairo, into SVG and PNG files. Any thread may call these. */
#pragma once

#include "draw/drawing.h"

/* Whether @path ends in .svg or .png, in any letter case. */
gboolean fwp_painter_can_save(const char *path);

/* @layers are drawings of one size, from back to front. A PNG has twice as many pixels each way.
 * The file is replaced only by a complete new one. */
gboolean fwp_painter_save(const GPtrArray *layers, const char *path, GError **error);
