/* What must be known of a CoreSight trace source to decode it: its protocol, its registers, and
 * for a processor's trace the code that ran. Any thread may read a unit. */
#pragma once

#include "program/program.h"

typedef enum {
    FWP_PROTOCOL_NONE,
    FWP_PROTOCOL_ETMV3,
    FWP_PROTOCOL_ETMV4,
    FWP_PROTOCOL_PTM,
    FWP_PROTOCOL_STM,
} FwpProtocol;

typedef enum {
    FWP_ETMCR,
    FWP_ETMIDR,
    FWP_ETMCCER,
    FWP_TRCCONFIGR,
    FWP_TRCIDR0,
    FWP_TRCIDR1,
    FWP_TRCIDR2,
    FWP_TRCIDR8,
    FWP_N_TRACE_REGISTERS
} FwpTraceRegister;

/* As in Arm's manuals; ends with NULL. */
extern const char *const fwp_trace_register_names[];

/* A copy of some of the target's memory. */
typedef struct {
    guint64 address;
    GBytes *bytes;
} FwpMemoryDump;

typedef struct {
    FwpProtocol protocol;
    guint buffer; /* which of several captures holds its trace */
    guint id;     /* in the formatter's frames */
    guint core;
    char profile; /* 'A', 'R' or 'M' */
    gboolean is_armv8;
    guint32 registers[FWP_N_TRACE_REGISTERS];

    /* The code; both are borrowed, and the dumps come first. */
    const GArray *dumps; /* of FwpMemoryDump, or NULL */
    const FwpProgram *program;
} FwpTraceUnit;

/* A unit of the core that @program was built for, or else of a Cortex-M, with the registers of a
 * Cortex-M's ETM that traces instructions and nothing more. @program may be NULL. */
FwpTraceUnit fwp_trace_unit_default(FwpProtocol protocol, const FwpProgram *program);

const char *fwp_protocol_name(FwpProtocol protocol);
gboolean fwp_trace_unit_counts_cycles(const FwpTraceUnit *unit);
/* Whether there is any code to follow the trace through. */
gboolean fwp_trace_unit_has_code(const FwpTraceUnit *unit);
/* NULL where the code is unknown. */
const guint8 *fwp_trace_unit_code_at(const FwpTraceUnit *unit, guint64 address, gsize *available);
