/* Hints, barriers, special registers, and the instructions that raise exceptions. */
#include "sim/arm/thumb.h"

#define SEMIHOSTING_BREAKPOINT 0xab

enum {
    HINT_WFE = 2,
    HINT_WFI,
    HINT_SEV,
};

static gboolean run_fault(FwpCpu *cpu, const FwpOp *op)
{
    return fwp_arm_fault(fwp_arm(cpu), op->a, cpu->pc, 0);
}

static void raise_fault(FwpThumb *thumb, FwpArmFault fault)
{
    fwp_emit_helper(thumb->builder, run_fault, 0, fault, 0);
    thumb->builder->ends_block = TRUE;
}

void fwp_thumb_undefined(FwpThumb *thumb)
{
    raise_fault(thumb, FWP_ARM_UNDEFINED);
}

static void coprocessor(FwpThumb *thumb)
{
    raise_fault(thumb, FWP_ARM_NO_COPROCESSOR);
}

static void unsupported(FwpThumb *thumb)
{
    raise_fault(thumb, FWP_ARM_UNSUPPORTED);
}

static gboolean run_semihosting(FwpCpu *cpu, const FwpOp *op)
{
    if (!cpu->host.call)
        return fwp_arm_fault(fwp_arm(cpu), FWP_ARM_BREAKPOINT, cpu->pc, 0);
    cpu->registers[0] = cpu->host.call(cpu->host.data, cpu->registers[0], cpu->registers[1]);
    return TRUE;
}

static void bkpt(FwpThumb *thumb)
{
    thumb->builder->condition = FWP_ALWAYS;
    if (fwp_thumb_field(thumb, 7, 0) == SEMIHOSTING_BREAKPOINT)
        fwp_emit_helper(thumb->builder, run_semihosting, 0, 0, 0);
    else
        raise_fault(thumb, FWP_ARM_BREAKPOINT);
}

static gboolean run_svc(FwpCpu *cpu, const FwpOp *op)
{
    FwpArm *arm = fwp_arm(cpu);

    if (fwp_arm_can_preempt(arm, FWP_ARM_SVCALL))
        fwp_arm_pend(arm, FWP_ARM_SVCALL);
    else
        fwp_arm_fault(arm, FWP_ARM_MASKED_SVC, cpu->pc, 0);
    return TRUE;
}

static void svc(FwpThumb *thumb)
{
    fwp_emit_helper(thumb->builder, run_svc, 0, 0, 0);
}

static gboolean run_hint(FwpCpu *cpu, const FwpOp *op)
{
    FwpArm *arm = fwp_arm(cpu);

    if (op->a == HINT_SEV) {
        arm->has_event = TRUE;
    } else {
        arm->awaits_event = op->a == HINT_WFE;
        cpu->is_asleep = cpu->needs_attention = TRUE;
    }
    return TRUE;
}

static void hint(FwpThumb *thumb, guint number)
{
    if (number == HINT_WFE || number == HINT_WFI)
        thumb->builder->cost = thumb->timing->wait;
    if (number >= HINT_WFE && number <= HINT_SEV)
        fwp_emit_helper(thumb->builder, run_hint, 0, number, 0);
}

static void hint_narrow(FwpThumb *thumb)
{
    hint(thumb, fwp_thumb_field(thumb, 7, 4));
}

static void hint_wide(FwpThumb *thumb)
{
    hint(thumb, fwp_thumb_field(thumb, 7, 0));
}

/* Every access and every change to code takes effect at once, so barriers only take time. */
static void dsb_dmb(FwpThumb *thumb)
{
    thumb->builder->cost = thumb->timing->barrier;
}

static void isb(FwpThumb *thumb)
{
    thumb->builder->cost = thumb->timing->instruction_barrier;
}

static gboolean run_mrs(FwpCpu *cpu, const FwpOp *op)
{
    cpu->registers[op->d] = fwp_arm_read_special(fwp_arm(cpu), op->b);
    return TRUE;
}

static gboolean run_msr(FwpCpu *cpu, const FwpOp *op)
{
    fwp_arm_write_special(fwp_arm(cpu), op->b, cpu->registers[op->a]);
    return TRUE;
}

/* Leaves the block, whose checks were made for the old context. */
static gboolean run_msr_control(FwpCpu *cpu, const FwpOp *op)
{
    cpu->needs_attention = TRUE;
    return run_msr(cpu, op);
}

static void mrs(FwpThumb *thumb)
{
    fwp_emit_helper(thumb->builder, run_mrs, fwp_thumb_register(thumb, 8), 0,
                    fwp_thumb_field(thumb, 7, 0));
    thumb->builder->cost = thumb->timing->special_register;
}

static gboolean run_msr_lanes(FwpCpu *cpu, const FwpOp *op)
{
    fwp_arm_set_lane_flags(fwp_arm(cpu), cpu->registers[op->a]);
    return TRUE;
}

static void msr(FwpThumb *thumb)
{
    FwpBuilder *builder = thumb->builder;
    guint n = fwp_thumb_register(thumb, 16), number = fwp_thumb_field(thumb, 7, 0);

    if (fwp_thumb_bit(thumb, 10) && number < FWP_ARM_SPECIAL_LACKS_APSR)
        fwp_emit_helper(builder, run_msr_lanes, 0, n, 0);
    if (fwp_thumb_bit(thumb, 11))
        fwp_emit_helper(builder, number == FWP_ARM_SPECIAL_CONTROL ? run_msr_control : run_msr, 0,
                        n, number);
    builder->cost = thumb->timing->special_register;
}

static gboolean run_tt(FwpCpu *cpu, const FwpOp *op)
{
    cpu->registers[op->d] = fwp_arm_test_target(fwp_arm(cpu), cpu->registers[op->a], op->b);
    return TRUE;
}

static void tt(FwpThumb *thumb)
{
    fwp_emit_helper(thumb->builder, run_tt, fwp_thumb_register(thumb, 8),
                    fwp_thumb_register(thumb, 16), fwp_thumb_bit(thumb, 6));
}

static void cps(FwpThumb *thumb)
{
    guint value = fwp_emit_constant(thumb->builder, FWP_TEMP0, fwp_thumb_bit(thumb, 4));

    if (fwp_thumb_bit(thumb, 1))
        fwp_emit_helper(thumb->builder, run_msr, 0, value, FWP_ARM_SPECIAL_PRIMASK);
    if (fwp_thumb_bit(thumb, 0))
        fwp_emit_helper(thumb->builder, run_msr, 0, value, FWP_ARM_SPECIAL_FAULTMASK);
}

const FwpThumbEncoding fwp_thumb_system[] = {
    {"1101 1111 iiiiiiii", FWP_ARM_BASELINE, svc},
    {"1011 1110 iiiiiiii", FWP_ARM_BASELINE, bkpt},
    {"1011 1111 hhhh 0000", FWP_ARM_BASELINE, hint_narrow},
    {"1011 0110 011 d 00if", FWP_ARM_BASELINE, cps},
    {"1111 0011 1010 1111  1000 0000 hhhhhhhh", FWP_ARM_MAINLINE, hint_wide},
    {"1111 0011 1011 1111  1000 1111 010x oooo", FWP_ARM_BASELINE, dsb_dmb},
    {"1111 0011 1011 1111  1000 1111 0110 oooo", FWP_ARM_BASELINE, isb},
    {"1111 0011 1110 1111  1000 dddd ssssssss", FWP_ARM_BASELINE, mrs},
    {"1111 0011 1000 nnnn  1000 fg00 ssssssss", FWP_ARM_BASELINE, msr},
    {"1110 1000 0100 nnnn  1111 dddd at00 0000", FWP_ARM_V8, tt},
    {"1110 1001 0111 1111  1110 1001 0111 1111", FWP_ARM_V8, unsupported}, /* SG */
    {"010001 11 l mmmm 100", FWP_ARM_V8, unsupported},                     /* BXNS, BLXNS */
    {"111x 11xx xxxx xxxx  xxxx xxxx xxxx xxxx", FWP_ARM_MAINLINE, coprocessor},
    {0},
};
