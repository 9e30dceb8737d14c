/* What a profile charges time to: a function of the program, a named slice, an address outside
 * any function, the functions that share a bucket, a thread outside any slice, or a state such as
 * asleep. An id keeps its meaning in later snapshots. */
#pragma once

#include "store/snapshot.h"

typedef guint64 FwpFunctionId; /* 0 is none */

FwpFunctionId fwp_function_id_of(const FwpFunction *function);
/* With @inlines, the innermost inlined function instead of its host. */
FwpFunctionId fwp_function_id_at(const FwpSnapshot *snapshot, guint64 address, gboolean inlines);
FwpFunctionId fwp_function_id_of_site(const FwpSnapshot *snapshot, const FwpSite *site);
/* 0 for a root frame. */
FwpFunctionId fwp_function_id_of_frame(const FwpSnapshot *snapshot, const FwpFrame *frame);

/* NULL unless it is a function of the program. */
const FwpFunction *fwp_function_id_function(const FwpSnapshot *snapshot, FwpFunctionId id);
/* Whether it is an address outside any function, and which. */
gboolean fwp_function_id_address(FwpFunctionId id, guint64 *address);
/* Whether it is asleep, halted or unknown, and so no code. */
gboolean fwp_function_id_is_state(FwpFunctionId id);
/* Whether it is asleep or an idle thread, and so no load. */
gboolean fwp_function_id_is_idle(FwpFunctionId id);
/* The caller frees it. */
char *fwp_function_id_name(const FwpSnapshot *snapshot, FwpFunctionId id);
