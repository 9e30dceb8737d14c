/* The status and special registers, as MRS, MSR, exceptions and a debugger see them. */
#include "sim/arm/arm.h"

#define THUMB_BIT (1U << 24)

/* One multiplication gathers a bit from each byte into four neighbours, or scatters them again. */
static guint32 lane_flags(const FwpArm *arm)
{
    return ((arm->cpu.registers[FWP_ARM_GE] & 0x01010101) * 0x01020408) >> 24 << 16;
}

void fwp_arm_set_lane_flags(FwpArm *arm, guint32 xpsr)
{
    if (fwp_arm_has(arm, FWP_ARM_DSP))
        arm->cpu.registers[FWP_ARM_GE] = (((xpsr >> 16 & 0xf) * 0x00204081) & 0x01010101) * 0xff;
}

static guint32 apsr(const FwpArm *arm)
{
    const guint32 *r = arm->cpu.registers;

    return (r[FWP_FLAG_N] & 1U << 31) | (guint32)(r[FWP_FLAG_Z] == 0) << 30 | r[FWP_FLAG_C] << 29 |
           (r[FWP_FLAG_V] >> 31) << 28 | r[FWP_ARM_Q] << 27 | lane_flags(arm);
}

guint32 fwp_arm_xpsr(const FwpArm *arm)
{
    guint32 it = arm->cpu.state;

    return apsr(arm) | (it & 3) << 25 | (it >> 2) << 10 | (arm->cpu.pc & 1 ? 0 : THUMB_BIT) |
           arm->exception;
}

void fwp_arm_set_flags(FwpArm *arm, guint32 xpsr)
{
    guint32 *r = arm->cpu.registers;

    r[FWP_FLAG_N] = xpsr;
    r[FWP_FLAG_Z] = ~xpsr & 1U << 30;
    r[FWP_FLAG_C] = (xpsr >> 29) & 1;
    r[FWP_FLAG_V] = xpsr << 3;
    r[FWP_ARM_Q] = (xpsr >> 27) & fwp_arm_is_mainline(arm);
}

void fwp_arm_set_execution_state(FwpArm *arm, guint32 pc, guint32 xpsr)
{
    guint it = ((xpsr >> 25) & 3) | ((xpsr >> 8) & 0xfc);

    fwp_arm_set_flags(arm, xpsr);
    fwp_arm_set_lane_flags(arm, xpsr);
    arm->cpu.pc = (pc & ~1U) | !(xpsr & THUMB_BIT);
    arm->cpu.state = fwp_arm_is_mainline(arm) && (it & 0xf) ? it : 0;
}

static void swap(guint32 *a, guint32 *b)
{
    guint32 old_a = *a;

    *a = *b;
    *b = old_a;
}

void fwp_arm_set_control(FwpArm *arm, guint control)
{
    guint32 *r = arm->cpu.registers;

    if ((arm->control ^ control) & FWP_ARM_CONTROL_PROCESS_STACK) {
        swap(&r[FWP_ARM_SP], &arm->other_stack_pointer);
        swap(&r[FWP_ARM_STACK_LIMIT], &arm->other_stack_limit);
    }
    arm->control = control;
    r[FWP_ARM_FPU_IS_UNPREPARED] = 1;
}

static gboolean is_in_use(const FwpArm *arm, gboolean is_process_stack)
{
    return ((arm->control & FWP_ARM_CONTROL_PROCESS_STACK) != 0) == is_process_stack;
}

guint32 *fwp_arm_stack_pointer(FwpArm *arm, gboolean of_process)
{
    return is_in_use(arm, of_process) ? &arm->cpu.registers[FWP_ARM_SP] : &arm->other_stack_pointer;
}

static guint32 *stack_limit(FwpArm *arm, guint number)
{
    return is_in_use(arm, number == FWP_ARM_SPECIAL_PSPLIM)
               ? &arm->cpu.registers[FWP_ARM_STACK_LIMIT]
               : &arm->other_stack_limit;
}

static void write_stack_limit(FwpArm *arm, guint number, guint32 value)
{
    if (value != 0 && fwp_arm_has(arm, FWP_ARM_V8))
        fwp_arm_start_checking(arm, FWP_ARM_CHECKS_STACK);
    if (arm->checks & FWP_ARM_CHECKS_STACK)
        *stack_limit(arm, number) = value & ~7U;
}

guint32 fwp_arm_read_special(FwpArm *arm, guint number)
{
    if (number < FWP_ARM_SPECIAL_MSP)
        return (number & FWP_ARM_SPECIAL_HAS_IPSR ? arm->exception : 0) |
               (number & FWP_ARM_SPECIAL_LACKS_APSR ? 0 : apsr(arm));
    if (number == FWP_ARM_SPECIAL_CONTROL)
        return arm->control;
    if (!fwp_arm_is_privileged(arm))
        return 0;

    switch (number) {
    case FWP_ARM_SPECIAL_MSP:
    case FWP_ARM_SPECIAL_PSP:
        return *fwp_arm_stack_pointer(arm, number == FWP_ARM_SPECIAL_PSP);
    case FWP_ARM_SPECIAL_MSPLIM:
    case FWP_ARM_SPECIAL_PSPLIM:
        return *stack_limit(arm, number);
    case FWP_ARM_SPECIAL_PRIMASK:
        return arm->primask;
    case FWP_ARM_SPECIAL_BASEPRI:
    case FWP_ARM_SPECIAL_BASEPRI_MAX:
        return arm->basepri;
    case FWP_ARM_SPECIAL_FAULTMASK:
        return arm->faultmask;
    default:
        return 0;
    }
}

static void write_control(FwpArm *arm, guint32 value)
{
    guint writable = arm->exception == 0 ? FWP_ARM_CONTROL_PROCESS_STACK : 0;

    if (arm->core->features & FWP_ARM_UNPRIVILEGED)
        writable |= FWP_ARM_CONTROL_UNPRIVILEGED;
    if (fwp_arm_has(arm, FWP_ARM_FLOAT))
        writable |= FWP_ARM_CONTROL_USES_FPU;
    fwp_arm_set_control(arm, fwp_merge_lanes(arm->control, value, writable));
}

static void write_mainline_mask(FwpArm *arm, guint number, guint32 value)
{
    guint8 priority = value & fwp_arm_priority_mask(arm);
    gboolean raises = priority != 0 && (arm->basepri == 0 || priority < arm->basepri);
    gboolean is_above_faults =
        arm->exception == FWP_ARM_NMI || arm->exception == FWP_ARM_HARD_FAULT;

    if (number == FWP_ARM_SPECIAL_BASEPRI || (number == FWP_ARM_SPECIAL_BASEPRI_MAX && raises))
        arm->basepri = priority;
    else if (number == FWP_ARM_SPECIAL_FAULTMASK && !(is_above_faults && (value & 1)))
        arm->faultmask = value & 1;
}

void fwp_arm_write_special(FwpArm *arm, guint number, guint32 value)
{
    guint32 *r = arm->cpu.registers;
    guint32 stack_pointer = r[FWP_ARM_SP];

    if (number < FWP_ARM_SPECIAL_LACKS_APSR)
        fwp_arm_set_flags(arm, value);
    if (number < FWP_ARM_SPECIAL_MSP || !fwp_arm_is_privileged(arm))
        return;

    if (number == FWP_ARM_SPECIAL_MSP || number == FWP_ARM_SPECIAL_PSP)
        *fwp_arm_stack_pointer(arm, number == FWP_ARM_SPECIAL_PSP) = value & ~3U;
    else if (number == FWP_ARM_SPECIAL_MSPLIM || number == FWP_ARM_SPECIAL_PSPLIM)
        write_stack_limit(arm, number, value);
    else if (number == FWP_ARM_SPECIAL_CONTROL)
        write_control(arm, value);
    else if (number == FWP_ARM_SPECIAL_PRIMASK)
        arm->primask = value & 1;
    else if (fwp_arm_is_mainline(arm))
        write_mainline_mask(arm, number, value);
    r[FWP_STACK_LOADED] |= r[FWP_ARM_SP] != stack_pointer;
    if (r[FWP_ARM_SP] != stack_pointer && arm->cpu.observer)
        arm->cpu.observer->move_stack(arm->cpu.observer_data, FWP_STACK_REPLACED);
    fwp_arm_review_pending(arm);
}

/* The place in the register file of one that a debugger reads as it is, or @otherwise. */
static guint plain_register(guint number, guint otherwise)
{
    if (number - FWP_ARM_FIRST_SINGLE < FWP_ARM_N_SINGLES)
        return FWP_ARM_S0 + number - FWP_ARM_FIRST_SINGLE;
    return number < FWP_ARM_PC ? number : otherwise;
}

guint32 fwp_arm_read_register(FwpCpu *cpu, guint number)
{
    FwpArm *arm = fwp_arm(cpu);

    switch (number) {
    case FWP_ARM_PC:
        return cpu->pc & ~1U;
    case FWP_ARM_XPSR:
        return fwp_arm_xpsr(arm);
    case FWP_ARM_MSP:
    case FWP_ARM_PSP:
        return *fwp_arm_stack_pointer(arm, number == FWP_ARM_PSP);
    case FWP_ARM_MASKS:
        return arm->control << 24 | arm->faultmask << 16 | arm->basepri << 8 | arm->primask;
    case FWP_ARM_FPSCR:
        return fwp_arm_fpscr(arm);
    default:
        return cpu->registers[plain_register(number, FWP_ZERO)];
    }
}

void fwp_arm_write_register(FwpCpu *cpu, guint number, guint32 value)
{
    FwpArm *arm = fwp_arm(cpu);

    switch (number) {
    case FWP_ARM_SP:
        cpu->registers[number] = value & ~3U;
        break;
    case FWP_ARM_PC:
        fwp_arm_set_execution_state(arm, value, fwp_arm_xpsr(arm));
        break;
    case FWP_ARM_XPSR:
        fwp_arm_set_execution_state(arm, cpu->pc, value);
        break;
    case FWP_ARM_MSP:
    case FWP_ARM_PSP:
        *fwp_arm_stack_pointer(arm, number == FWP_ARM_PSP) = value & ~3U;
        break;
    case FWP_ARM_MASKS:
        write_control(arm, value >> 24);
        arm->primask = value & 1;
        if (fwp_arm_is_mainline(arm)) {
            write_mainline_mask(arm, FWP_ARM_SPECIAL_BASEPRI, value >> 8);
            write_mainline_mask(arm, FWP_ARM_SPECIAL_FAULTMASK, value >> 16);
        }
        fwp_arm_review_pending(arm);
        break;
    case FWP_ARM_FPSCR:
        fwp_arm_set_fpscr(arm, value);
        break;
    default:
        cpu->registers[plain_register(number, FWP_DISCARD)] = value;
    }
}
