/* What a scene's unfolded lanes show over the time in view, as a table with a row for each spot.
 * It is made on the scene's thread, and is then independent of the scene. */
#pragma once

#include "draw/scene.h"
#include "tables/table.h"

typedef struct FwpExtract FwpExtract;

FwpExtract *fwp_extract_new(const FwpScene *scene);
void fwp_extract_free(FwpExtract *extract);

/* Never a draft. May wait for the disk, and fails on a damaged recording. */
FwpTable *fwp_extract_build(FwpExtract *extract, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpExtract, fwp_extract_free)
