/* The far end of the SWD wire: debug ports and access ports in front of the cores. */
#pragma once

#include "core.h"

enum {
    ACK_OK = 1,
    ACK_WAIT = 2,
    ACK_FAULT = 4,
    ACK_NONE = 7
};

typedef struct {
    guint32 control, select, last_read;
    gboolean has_error;
    guint32 csw[BOARD_MAX_CORES], tar[BOARD_MAX_CORES];
} DebugPort;

typedef struct {
    BoardConfig config;
    BoardCondition condition;
    BoardCounts counts;
    guint n_cores;
    Core *cores[BOARD_MAX_CORES];
    DebugPort ports[BOARD_MAX_CORES];
    int selected;      /* the port that answers, or -1 */
    gboolean needs_id; /* after a line reset, until DPIDR is read */
    guint64 history;   /* the last bits on the wire, the latest highest */
    guint n_ones, n_selector_bits;
} Chip;

void chip_init(Chip *chip, const BoardConfig *config);
void chip_clear(Chip *chip);
void chip_run(Chip *chip, double seconds);

/* Bits that the probe drives outside any transfer. */
void chip_clock_bits(Chip *chip, const guint8 *bits, guint count);
/* @request is as in a CMSIS-DAP command. Gives the acknowledgement. */
guint8 chip_transfer(Chip *chip, guint8 request, guint32 *value);
