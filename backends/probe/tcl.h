/* A conversation with OpenOCD's Tcl server. One thread uses it. */
#pragma once

#include "probe/link.h"

typedef struct FwpTcl FwpTcl;

/* Runs @arguments, which must have OpenOCD serve on its standard input: no port is opened. The
 * process ends with the conversation, or with the calling thread. */
FwpTcl *fwp_tcl_spawn(const char *const *arguments, GCancellable *cancellable, GError **error);
/* @address is "HOST:PORT", or a host alone. */
FwpTcl *fwp_tcl_connect(const char *address, GCancellable *cancellable, GError **error);
void fwp_tcl_free(FwpTcl *tcl);

/* Runs @script, and gives its result, which lasts until the next call. An error has OpenOCD's own
 * words: FWP_LINK_ERROR_FAULT for one in the script, FWP_LINK_ERROR_GONE for OpenOCD's end. */
const char *fwp_tcl_call(FwpTcl *tcl, const char *script, GError **error);
/* The same for a script that may take minutes, which the cancellable interrupts. */
const char *fwp_tcl_call_slow(FwpTcl *tcl, const char *script, GError **error);

/* Moves the trace data that has arrived during calls to the end of @bytes. */
void fwp_tcl_take_trace(FwpTcl *tcl, GByteArray *bytes);

/* Appends a space, and then any @text as one word. */
void fwp_tcl_append_word(GString *script, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwpTcl, fwp_tcl_free)
