/* The user's terminal: results on standard output, everything else on standard error. */
#pragma once

#include "export/printer.h"
#include "recorder.h"

/* One line on standard error. */
void fwp_terminal_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The caller frees the stream. */
GOutputStream *fwp_terminal_output(void);

/* @order may be NULL. */
gboolean fwp_terminal_print(const FwpPrinter *printer, const FwpTable *table, const GArray *order,
                            GError **error);

/* Runs @recorder with its progress, warnings and console shown, until it ends or the user
 * interrupts it. */
gboolean fwp_terminal_run(FwpRecorder *recorder, gboolean *interrupted, GError **error);
