/* The NVIC's registers: five banks with a bit for each interrupt, then a priority byte for each. */
#include "sim/arm/arm.h"

#define BANK_SIZE 0x80
#define PRIORITIES 0x300

typedef enum {
    SET_ENABLE,
    CLEAR_ENABLE,
    SET_PENDING,
    CLEAR_PENDING,
    ACTIVE,
} Bank;

static FwpArmSet *set_of(FwpArm *arm, Bank bank)
{
    if (bank <= CLEAR_ENABLE)
        return &arm->enabled;
    return bank <= CLEAR_PENDING ? &arm->pending : &arm->active;
}

static gboolean nvic_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;
    guint first = offset % BANK_SIZE * 8;
    Bank bank = offset / BANK_SIZE;

    *value = 0;
    if (offset >= PRIORITIES && offset - PRIORITIES < arm->core->n_interrupts)
        memcpy(value, &arm->priorities[FWP_ARM_IRQ0 + offset - PRIORITIES], sizeof *value);
    for (guint i = 0; bank <= ACTIVE && i < 32 && first + i < arm->core->n_interrupts; i++)
        *value |= (guint32)fwp_arm_set_has(set_of(arm, bank), FWP_ARM_IRQ0 + first + i) << i;
    return fwp_arm_may_configure(arm);
}

static gboolean nvic_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    FwpArm *arm = ((FwpArmDevice *)device)->arm;
    Bank bank = offset / BANK_SIZE;

    if (!fwp_arm_may_configure(arm))
        return FALSE;
    if (offset >= PRIORITIES && offset - PRIORITIES < arm->core->n_interrupts)
        fwp_arm_write_priorities(arm, FWP_ARM_IRQ0 + offset - PRIORITIES, value, lanes);
    for (guint32 bits = bank < ACTIVE ? value : 0; bits; bits &= bits - 1) {
        guint interrupt = offset % BANK_SIZE * 8 + __builtin_ctz(bits);

        if (interrupt >= arm->core->n_interrupts)
            break;
        if (bank == SET_PENDING)
            fwp_arm_pend(arm, FWP_ARM_IRQ0 + interrupt);
        else
            fwp_arm_set_put(set_of(arm, bank), FWP_ARM_IRQ0 + interrupt, bank == SET_ENABLE);
        fwp_arm_sample_line(arm, FWP_ARM_IRQ0 + interrupt);
    }
    fwp_arm_review_pending(arm);
    return TRUE;
}

gboolean fwp_arm_drive_interrupt(FwpCpu *cpu, guint number, gboolean is_raised)
{
    if (number >= fwp_arm(cpu)->core->n_interrupts)
        return FALSE;
    if (is_raised)
        fwp_arm_pend(fwp_arm(cpu), FWP_ARM_IRQ0 + number);
    return TRUE;
}

void fwp_arm_sample_line(FwpArm *arm, guint number)
{
    if (number >= FWP_ARM_IRQ0 && arm->cpu.interrupt_holders[number - FWP_ARM_IRQ0] > 0 &&
        !fwp_arm_set_has(&arm->active, number))
        fwp_arm_pend(arm, number);
}

void fwp_arm_write_priorities(FwpArm *arm, guint first, guint32 value, guint32 lanes)
{
    for (guint i = 0; i < 4; i++)
        if (lanes >> (8 * i) & 1)
            arm->priorities[first + i] = (value >> (8 * i)) & fwp_arm_priority_mask(arm);
}

void fwp_arm_add_nvic(FwpArm *arm)
{
    fwp_arm_add_device(arm, (FwpDevice){0xe000e100, 0x500, nvic_read, nvic_write},
                       sizeof(FwpArmDevice));
}
