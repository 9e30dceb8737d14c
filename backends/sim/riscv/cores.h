/* The 32-bit RISC-V architecture in machine mode, and its cores as data. */
#pragma once

#include "program/riscv-opcodes.h"
#include "sim/engine/cpu.h"

extern const FwpArchitecture fwp_riscv_architecture;

/* The numbers of the debug specification. A CSR is its own number, and the PC is dpc. */
enum {
    FWP_RISCV_DEBUG_PC = 0x7b1,
    FWP_RISCV_DEBUG_X0 = 0x1000, /* f0 follows x31 */
};

/* Cycles with no wait states. Whatever is not listed takes one. */
typedef struct {
    guint8 branch, jump; /* when taken */
    guint8 split_target; /* added when the target is a word that straddles two */
    guint8 load_use;     /* added when the next instruction reads what was loaded */
    guint8 jump_use;     /* added when the next instruction jumps through the result */
    guint8 multiply_high;
    guint8 divide; /* and one more for each leading zero of the divisor */
    guint8 atomic, float_divide;
    guint8 slow_csr;
    guint8 trap_entry;
} FwpRiscvTiming;

typedef struct {
    FwpCoreModel model;
    FwpRiscvTiming timing;
} FwpRiscvCore;
