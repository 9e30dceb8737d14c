/* Who may use the FPU, FPSCR, and how exceptions save its registers.
 *
 * Code that has used the FPU gets a longer exception frame. With lazy stacking that is only
 * reserved, and is filled when the handler first uses the FPU itself. */
#include "sim/arm/arm.h"

#define FPSCR_FLAGS 0x9fU
#define FPSCR_FLUSH_TO_ZERO (1U << 24)
#define FPSCR_MODES 0x07c00000U
#define FPSCR_NZCV 0xf0000000U
#define CPACR_FPU 0x00f00000U
#define CPACR_PRIVILEGED (1U << 20)
#define CPACR_UNPRIVILEGED (1U << 21)
#define FPCCR_IS_OWED (1U << 0)
#define FPCCR_USER (1U << 1)
#define FPCCR_THREAD (1U << 3)
#define FPCCR_LAZY (1U << 30)
#define FPCCR_AUTOMATIC (1U << 31)
#define FPCCR_WRITABLE 0xc000017bU

enum {
    FPCCR = 0x0,
    FPCAR = 0x4,
    FPDSCR = 0x8,
    MVFR0 = 0xc,
    MVFR1 = 0x10,
    MVFR2 = 0x14,
};

typedef struct {
    guint32 s0_to_s15[16];
    guint32 fpscr;
} Saved;

guint32 fwp_arm_fpscr(const FwpArm *arm)
{
    return arm->cpu.registers[FWP_ARM_FLOAT_NZCV] | arm->fpu.modes | arm->cpu.floats.flags;
}

void fwp_arm_set_fpscr(FwpArm *arm, guint32 value)
{
    static const guint8 roundings[] = {FWP_ROUND_NEAREST_EVEN, FWP_ROUND_UP, FWP_ROUND_DOWN,
                                       FWP_ROUND_TO_ZERO};

    arm->cpu.registers[FWP_ARM_FLOAT_NZCV] = value & FPSCR_NZCV;
    arm->fpu.modes = value & FPSCR_MODES;
    arm->cpu.floats = (FwpFloatState){
        .flags = value & FPSCR_FLAGS,
        .rounding = roundings[(value >> 22) & 3],
        .flushes_to_zero = (value & FPSCR_FLUSH_TO_ZERO) != 0,
        .is_tiny_before_rounding = TRUE,
    };
}

static gboolean save(FwpArm *arm, guint32 pc, gboolean is_lazy)
{
    Saved saved = {.fpscr = fwp_arm_fpscr(arm)};
    guint32 address = arm->fpu.saved_at;

    memcpy(saved.s0_to_s15, &arm->cpu.registers[FWP_ARM_S0], sizeof saved.s0_to_s15);
    arm->fpu.fpccr &= ~FPCCR_IS_OWED;
    if (!fwp_arm_permits(arm, address, sizeof saved, FWP_ARM_WRITE, !(arm->fpu.fpccr & FPCCR_USER)))
        return fwp_arm_fault(arm, is_lazy ? FWP_ARM_DENIED_LAZY_STACKING : FWP_ARM_DENIED_STACKING,
                             pc, address);
    if (!fwp_memory_write(arm->cpu.memory, address, &saved, sizeof saved))
        return fwp_arm_fault(arm, is_lazy ? FWP_ARM_BAD_LAZY_STACKING : FWP_ARM_BAD_STACKING, pc,
                             address);
    fwp_arm_owe_cycles(arm, arm->core->timing.float_stacking);
    return TRUE;
}

gboolean fwp_arm_prepare_fpu(FwpCpu *cpu, const FwpOp *op)
{
    FwpArm *arm = fwp_arm(cpu);

    if (!(arm->fpu.cpacr & (fwp_arm_is_privileged(arm) ? CPACR_PRIVILEGED : CPACR_UNPRIVILEGED)))
        return fwp_arm_fault(arm, FWP_ARM_FPU_IS_OFF, cpu->pc, 0);
    if ((arm->fpu.fpccr & FPCCR_IS_OWED) && !save(arm, cpu->pc, TRUE))
        return FALSE;
    if ((arm->fpu.fpccr & FPCCR_AUTOMATIC) && !(arm->control & FWP_ARM_CONTROL_USES_FPU)) {
        fwp_arm_set_fpscr(arm, arm->fpu.fpdscr);
        arm->control |= FWP_ARM_CONTROL_USES_FPU;
    }
    cpu->registers[FWP_ARM_FPU_IS_UNPREPARED] = 0;
    return TRUE;
}

gboolean fwp_arm_stack_fpu(FwpArm *arm, guint32 address)
{
    arm->fpu.saved_at = address;
    arm->fpu.fpccr &= FPCCR_AUTOMATIC | FPCCR_LAZY;
    arm->fpu.fpccr |= FPCCR_IS_OWED | (fwp_arm_is_privileged(arm) ? 0 : FPCCR_USER) |
                      (arm->exception == 0 ? FPCCR_THREAD : 0);
    return (arm->fpu.fpccr & FPCCR_LAZY) || save(arm, arm->cpu.pc, FALSE);
}

guint fwp_arm_unstack_fpu(FwpArm *arm, guint32 address)
{
    Saved saved;

    if (arm->fpu.fpccr & FPCCR_IS_OWED) {
        arm->fpu.fpccr &= ~FPCCR_IS_OWED;
        return 0;
    }
    if (fwp_memory_read(arm->cpu.memory, address, &saved, sizeof saved)) {
        memcpy(&arm->cpu.registers[FWP_ARM_S0], saved.s0_to_s15, sizeof saved.s0_to_s15);
        fwp_arm_set_fpscr(arm, saved.fpscr);
    }
    return arm->core->timing.float_stacking;
}

static gboolean write_setting(FwpArm *arm, guint32 *setting, guint32 value, guint32 lanes)
{
    if (!fwp_arm_may_configure(arm))
        return FALSE;
    *setting = fwp_merge_lanes(*setting, value, lanes);
    arm->cpu.registers[FWP_ARM_FPU_IS_UNPREPARED] = 1;
    arm->cpu.needs_attention = TRUE; /* the rest of the block takes the FPU for prepared */
    return TRUE;
}

static gboolean cpacr_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;

    *value = arm->fpu.cpacr;
    return fwp_arm_may_configure(arm);
}

static gboolean cpacr_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;

    return write_setting(arm, &arm->fpu.cpacr, value, lanes & CPACR_FPU);
}

static gboolean fpu_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;
    gboolean has_doubles = fwp_arm_has(arm, FWP_ARM_DOUBLE);
    const guint32 values[] = {
        [FPCCR / 4] = arm->fpu.fpccr,
        [FPCAR / 4] = arm->fpu.saved_at,
        [FPDSCR / 4] = arm->fpu.fpdscr,
        [MVFR0 / 4] = has_doubles ? 0x10110221 : 0x10110021,
        [MVFR1 / 4] = has_doubles ? 0x12000011 : 0x11000011,
        [MVFR2 / 4] = fwp_arm_has(arm, FWP_ARM_FLOAT_V5) ? 0x40 : 0,
    };

    *value = values[offset / 4];
    return fwp_arm_may_configure(arm);
}

static gboolean fpu_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;

    if (offset == FPCCR)
        return write_setting(arm, &arm->fpu.fpccr, value, lanes & FPCCR_WRITABLE);
    if (offset == FPCAR)
        return write_setting(arm, &arm->fpu.saved_at, value, lanes & ~7U);
    return write_setting(arm, &arm->fpu.fpdscr, value, offset == FPDSCR ? lanes & FPSCR_MODES : 0);
}

void fwp_arm_add_fpu(FwpArm *arm)
{
    fwp_arm_add_device(arm, (FwpDevice){0xe000ed88, 4, cpacr_read, cpacr_write},
                       sizeof(FwpArmDevice));
    fwp_arm_add_device(arm, (FwpDevice){0xe000ef34, MVFR2 + 4, fpu_read, fpu_write},
                       sizeof(FwpArmDevice));
}

void fwp_arm_reset_fpu(FwpArm *arm, gboolean is_on)
{
    arm->fpu = (FwpArmFpu){.cpacr = is_on ? CPACR_FPU : 0, .fpccr = FPCCR_AUTOMATIC | FPCCR_LAZY};
    arm->cpu.registers[FWP_ARM_FPU_IS_UNPREPARED] = 1;
    fwp_arm_set_fpscr(arm, 0);
}
