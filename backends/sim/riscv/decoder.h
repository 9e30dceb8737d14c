/* What the files that turn RISC-V instructions into micro-ops share. */
#pragma once

#include "sim/riscv/riscv.h"

/* The builder's "known". */
enum {
    FWP_RISCV_FOLLOWS_AUIPC = 1 << 0,
    FWP_RISCV_FPU_IS_READY = 1 << 1,
};

typedef struct {
    FwpBuilder *builder;
    const FwpRiscvTiming *timing;
    FwpRiscvInstruction instruction;
    guint d, a, b; /* rd, rs1 and rs2 in the register file */
} FwpRiscvDecoder;

/* Each is for its own range of operations. */
void fwp_riscv_translate_integer(const FwpRiscvDecoder *decoder);
void fwp_riscv_translate_system(const FwpRiscvDecoder *decoder);
void fwp_riscv_translate_atomic(const FwpRiscvDecoder *decoder);
void fwp_riscv_translate_float(const FwpRiscvDecoder *decoder);

/* What a jump to @target takes beyond its usual cycles. */
guint fwp_riscv_refill_cost(const FwpRiscvDecoder *decoder, guint32 target);
/* For an instruction that uses the floating-point unit: traps if it is off, or marks it dirty. */
void fwp_riscv_require_fpu(FwpBuilder *builder);
/* For an instruction that never completes. */
void fwp_riscv_emit_trap(FwpBuilder *builder, FwpHelper helper);
