/* The C expressions of an ORTI file, over the firmware's variables: "&tasks[1U]", "core.current",
 * "current ? current->id : 0xFF". One variable, the input, may change; whatever else an
 * expression reads is constant, or is reached through the input. */
#pragma once

#include "kernel.h"

/* The caller frees the input. */
FwpVariable *fwp_expression_find_input(const FwpKernelView *view, const char *text, GError **error);

/* With @input holding @value. An enumerator of its type may be named. */
gboolean fwp_expression_evaluate(const FwpKernelView *view, const char *text,
                                 const FwpVariable *input, guint64 value, guint64 *result,
                                 GError **error);
