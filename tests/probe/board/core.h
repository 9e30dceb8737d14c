/* A simulated core as a debugger sees it: halting, the FPB, the DWT, the ITM and the TPIU. */
#pragma once

#include "board.h"
#include "sim/machine.h"

typedef struct {
    const BoardConfig *config;
    BoardCounts *counts;
    FwpProgram *program;
    FwpSimMachine *machine;
    GHashTable *registers; /* the debug registers that have been written, by address */
    gboolean is_halted, was_reset;
    guint32 data_register;

    GByteArray *swo; /* what has left the pin */
    gint64 last_stamp, next_sample, pin_free;
    gint64 slept;
    gboolean has_overflowed;
} Core;

Core *core_new(const BoardConfig *config, const char *firmware, BoardCounts *counts);
void core_free(Core *core);

void core_run(Core *core, gint64 cycles);
void core_reset(Core *core);
gboolean core_hit_breakpoint(Core *core, guint32 address);
guint32 core_sample(Core *core);
guint core_count_changed_registers(const Core *core);
/* 0 while the pin is silent. */
guint32 core_swo_baud(const Core *core);

/* An aligned item of 1, 2 or 4 bytes. FALSE is a bus error. */
gboolean core_read(Core *core, guint32 address, guint size, guint32 *value);
gboolean core_write(Core *core, guint32 address, guint size, guint32 value);
