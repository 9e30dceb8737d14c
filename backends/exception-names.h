/* Cortex-M exceptions as the firmware's vector table names them. Any thread may call these. */
#pragma once

#include "program/program.h"

typedef struct {
    guint32 address;
    guint32 stack_pointer, reset; /* its first two words */
    guint n_entries;              /* with those two */
} FwpVectorTable;

/* Finds the table by its content, so that it needs no symbol and may follow a boot stage. */
gboolean fwp_find_vector_table(const FwpProgram *program, FwpVectorTable *table);

/* The name of exception @number's handler, or, where the handler is shared or unnamed, the SVD
 * file's name, "SysTick", "IRQ5" and so on. The caller frees it. */
char *fwp_exception_name(const FwpProgram *program, guint number);
/* The same when the @handler is known, as it may have been installed at run time. */
char *fwp_exception_name_by_handler(const FwpProgram *program, guint number, guint32 handler);
