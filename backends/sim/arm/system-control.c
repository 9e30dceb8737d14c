/* The System Control Space, apart from SysTick, the NVIC, the FPU and the MPU. What is not
 * modelled, such as the security unit, reads as zero, which says that it is absent. */
#include "sim/arm/arm.h"

enum {
    ICTR = 0x004,
    CPUID = 0xd00,
    ICSR = 0xd04,
    VTOR = 0xd08,
    AIRCR = 0xd0c,
    SCR = 0xd10,
    CCR = 0xd14,
    SHPR1 = 0xd18,
    SHPR2 = 0xd1c,
    SHPR3 = 0xd20,
    SHCSR = 0xd24,
    CFSR = 0xd28,
    HFSR = 0xd2c,
    MMFAR = 0xd34,
    BFAR = 0xd38,
    DEMCR = 0xdfc,
    STIR = 0xf00,
};

#define ICSR_RETURNS_TO_BASE (1U << 11)
#define ICSR_INTERRUPT_PENDING (1U << 22)
#define ICSR_CLEAR_SYSTICK (1U << 25)
#define ICSR_SYSTICK (1U << 26)
#define ICSR_CLEAR_PENDSV (1U << 27)
#define ICSR_PENDSV (1U << 28)
#define ICSR_NMI (1U << 31)
#define AIRCR_WRITE_KEY 0x05fa
#define AIRCR_READ_KEY 0xfa05U
#define AIRCR_RESETS 0x5
#define CCR_WRITABLE 0x31b
#define CCR_CACHES 0x70000

typedef struct {
    guint8 bit, exception;
    guint16 set; /* an offset in FwpArm */
} StateBit;

#define ACTIVE offsetof(FwpArm, active)
#define PENDING offsetof(FwpArm, pending)
#define ENABLED offsetof(FwpArm, enabled)

static const StateBit shcsr_bits[] = {
    {0, FWP_ARM_MEM_MANAGE, ACTIVE},    {1, FWP_ARM_BUS_FAULT, ACTIVE},
    {3, FWP_ARM_USAGE_FAULT, ACTIVE},   {7, FWP_ARM_SVCALL, ACTIVE},
    {8, FWP_ARM_DEBUG_MONITOR, ACTIVE}, {10, FWP_ARM_PENDSV, ACTIVE},
    {11, FWP_ARM_SYSTICK, ACTIVE},      {12, FWP_ARM_USAGE_FAULT, PENDING},
    {13, FWP_ARM_MEM_MANAGE, PENDING},  {14, FWP_ARM_BUS_FAULT, PENDING},
    {15, FWP_ARM_SVCALL, PENDING},      {16, FWP_ARM_MEM_MANAGE, ENABLED},
    {17, FWP_ARM_BUS_FAULT, ENABLED},   {18, FWP_ARM_USAGE_FAULT, ENABLED},
};

static guint32 read_shcsr(FwpArm *arm)
{
    guint32 value = 0;

    for (const StateBit *bit = shcsr_bits; bit < shcsr_bits + G_N_ELEMENTS(shcsr_bits); bit++)
        value |= fwp_arm_set_has(G_STRUCT_MEMBER_P(arm, bit->set), bit->exception) << bit->bit;
    return value;
}

static void write_shcsr(FwpArm *arm, guint32 value)
{
    for (const StateBit *bit = shcsr_bits; bit < shcsr_bits + G_N_ELEMENTS(shcsr_bits); bit++)
        fwp_arm_set_put(G_STRUCT_MEMBER_P(arm, bit->set), bit->exception, value >> bit->bit & 1);
}

static guint32 read_icsr(const FwpArm *arm)
{
    const FwpArmSet *pending = &arm->pending;
    guint64 interrupts = pending->words[0] >> FWP_ARM_IRQ0;

    for (guint i = 1; i < G_N_ELEMENTS(pending->words); i++)
        interrupts |= pending->words[i];
    return arm->exception | fwp_arm_most_urgent(arm) << 12 |
           (fwp_arm_is_mainline(arm) && fwp_arm_count_active(arm) <= 1 ? ICSR_RETURNS_TO_BASE : 0) |
           (interrupts ? ICSR_INTERRUPT_PENDING : 0) |
           (fwp_arm_set_has(pending, FWP_ARM_SYSTICK) ? ICSR_SYSTICK : 0) |
           (fwp_arm_set_has(pending, FWP_ARM_PENDSV) ? ICSR_PENDSV : 0) |
           (fwp_arm_set_has(pending, FWP_ARM_NMI) ? ICSR_NMI : 0);
}

static void write_icsr(FwpArm *arm, guint32 value)
{
    if (value & ICSR_CLEAR_SYSTICK)
        fwp_arm_clear_pending(arm, FWP_ARM_SYSTICK);
    if (value & ICSR_CLEAR_PENDSV)
        fwp_arm_clear_pending(arm, FWP_ARM_PENDSV);
    if (value & ICSR_SYSTICK)
        fwp_arm_pend(arm, FWP_ARM_SYSTICK);
    if (value & ICSR_NMI)
        fwp_arm_pend(arm, FWP_ARM_NMI);
    if (value & ICSR_PENDSV) {
        fwp_arm_pend(arm, FWP_ARM_PENDSV);
        arm->task_pended_pendsv |= arm->exception == 0;
    }
}

static guint first_priority_at(guint32 offset)
{
    return FWP_ARM_MEM_MANAGE + offset - SHPR1;
}

static guint32 read_register(FwpArm *arm, guint32 offset)
{
    guint32 priorities;

    switch (offset) {
    case ICTR:
        return (arm->core->n_interrupts - 1) / 32;
    case CPUID:
        return arm->core->cpuid;
    case ICSR:
        return read_icsr(arm);
    case VTOR:
        return arm->vtor;
    case AIRCR:
        return AIRCR_READ_KEY << 16 | arm->priority_group << 8;
    case SCR:
        return arm->scr;
    case CCR:
        return arm->ccr;
    case SHPR1:
    case SHPR2:
    case SHPR3:
        memcpy(&priorities, &arm->priorities[first_priority_at(offset)], sizeof priorities);
        return priorities;
    case SHCSR:
        return read_shcsr(arm);
    case CFSR:
        return fwp_arm_is_mainline(arm) ? arm->cfsr : 0;
    case HFSR:
        return fwp_arm_is_mainline(arm) ? arm->hfsr : 0;
    case MMFAR:
        return arm->mmfar;
    case BFAR:
        return arm->bfar;
    case DEMCR:
        return arm->demcr;
    default:
        return 0;
    }
}

/* @written has the bits that were written as 1; @merged is the register with the written bytes. */
static void write_mainline_register(FwpArm *arm, guint32 offset, guint32 written, guint32 merged)
{
    switch (offset) {
    case AIRCR:
        if (written >> 16 == AIRCR_WRITE_KEY)
            arm->priority_group = (written >> 8) & 7;
        break;
    case CCR:
        arm->ccr = merged & (CCR_WRITABLE | (fwp_arm_has(arm, FWP_ARM_CACHES) ? CCR_CACHES : 0));
        arm->cpu.traps_unaligned = (arm->ccr & FWP_ARM_CCR_TRAP_UNALIGNED) != 0;
        break;
    case SHCSR:
        write_shcsr(arm, merged);
        break;
    case CFSR:
        arm->cfsr &= ~written;
        break;
    case HFSR:
        arm->hfsr &= ~written;
        break;
    case MMFAR:
        arm->mmfar = merged;
        break;
    case BFAR:
        arm->bfar = merged;
        break;
    case STIR:
        if (written < arm->core->n_interrupts)
            fwp_arm_pend(arm, FWP_ARM_IRQ0 + written);
        break;
    default:
        break;
    }
}

static gboolean system_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;

    *value = read_register(arm, offset);
    return fwp_arm_may_configure(arm);
}

static gboolean system_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;
    guint32 merged = fwp_merge_lanes(read_register(arm, offset), value, lanes);

    if (!fwp_arm_may_configure(arm) && !(offset == STIR && (arm->ccr & FWP_ARM_CCR_USER_PENDS)))
        return FALSE;

    if (offset == ICSR)
        write_icsr(arm, value);
    else if (offset == VTOR)
        arm->vtor = merged & ~0x7fU;
    else if (offset == SCR)
        arm->scr = merged & 0x16;
    else if (offset == DEMCR)
        arm->demcr = merged;
    else if (offset >= SHPR1 && offset <= SHPR3)
        fwp_arm_write_priorities(arm, first_priority_at(offset), value, lanes);
    else if (offset == AIRCR && value >> 16 == AIRCR_WRITE_KEY && (value & AIRCR_RESETS))
        fwp_cpu_stop(&arm->cpu, FWP_STOP_RESET);
    else if (fwp_arm_is_mainline(arm))
        write_mainline_register(arm, offset, value, merged);
    fwp_arm_review_pending(arm);
    return TRUE;
}

void fwp_arm_add_system_control(FwpArm *arm)
{
    fwp_arm_add_device(arm, (FwpDevice){0xe000e000, 0x1000, system_read, system_write},
                       sizeof(FwpArmDevice));
}
