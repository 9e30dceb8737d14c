/* Writes one track's pages, and the nodes and totals above them as they fill. Private to the
 * store; used on the writer's thread. */
#pragma once

#include "store/writer.h"

typedef struct FwpPyramid FwpPyramid;

FwpPyramid *fwp_pyramid_new(guint32 track, FwpTrackKind kind, FwpEncoding encoding);
void fwp_pyramid_free(FwpPyramid *pyramid);

void fwp_pyramid_add_page(FwpPyramid *pyramid, FwpWriter *writer, const FwpRow *rows, guint n_rows);
/* Appends the offsets of the pages and nodes that have no parent yet. */
void fwp_pyramid_list_roots(const FwpPyramid *pyramid, GArray *offsets);
