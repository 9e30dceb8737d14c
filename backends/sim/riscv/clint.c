/* The core-local interruptor, where SiFive's chips and QEMU's "virt" have it. mtime counts the
 * core's cycles. */
#include "sim/riscv/riscv.h"

#define ADDRESS 0x02000000
#define SIZE 0x10000
#define MSIP 0
#define MTIMECMP 0x4000
#define MTIME 0xbff8
/* Firmware turns the timer off by setting it further ahead than this. */
#define LONGEST_WAIT (G_GUINT64_CONSTANT(1) << 60)

typedef struct {
    FwpDevice device;
    FwpRiscv *hart;
} Clint;

guint64 fwp_riscv_timer(const FwpRiscv *hart)
{
    return hart->timer_base + hart->cpu.time;
}

guint32 fwp_riscv_pending(const FwpRiscv *hart)
{
    gboolean is_due = fwp_riscv_timer(hart) >= hart->timer_compare;
    gboolean is_raised =
        hart->has_external_pulse || hart->cpu.interrupt_holders[FWP_RISCV_EXTERNAL] > 0;

    return hart->csrs[FWP_CSR_MIP] | (guint32)is_due << FWP_RISCV_TIMER |
           (guint32)is_raised << FWP_RISCV_EXTERNAL;
}

gboolean fwp_riscv_drive_interrupt(FwpCpu *cpu, guint number, gboolean is_raised)
{
    fwp_riscv(cpu)->has_external_pulse |= is_raised;
    cpu->needs_attention |= is_raised;
    return number == FWP_RISCV_EXTERNAL;
}

void fwp_riscv_review_interrupts(FwpRiscv *hart)
{
    guint32 enabled = hart->csrs[FWP_CSR_MIE], pending = fwp_riscv_pending(hart);
    guint64 wait = hart->timer_compare - fwp_riscv_timer(hart);
    gboolean will_come = (enabled & ~pending & 1U << FWP_RISCV_TIMER) && wait < LONGEST_WAIT;

    for (guint i = 0; i < G_N_ELEMENTS(hart->pending_since); i++)
        if ((pending & ~hart->known_pending) >> i & 1)
            hart->pending_since[i] = hart->cpu.time - hart->cpu.lateness;
    hart->known_pending = pending;
    fwp_cpu_schedule(&hart->cpu, hart->clint,
                     will_come ? hart->cpu.time + (gint64)wait : FWP_NEVER);
    if (enabled & pending)
        hart->cpu.needs_attention = TRUE;
}

static gboolean read_register(FwpDevice *device, guint32 offset, guint32 *value)
{
    const FwpRiscv *hart = ((Clint *)device)->hart;
    guint shift = offset % 8 * 8;

    if (offset == MSIP)
        *value = hart->csrs[FWP_CSR_MIP] >> FWP_RISCV_SOFTWARE & 1;
    else if (offset / 8 == MTIMECMP / 8)
        *value = hart->timer_compare >> shift;
    else
        *value = offset / 8 == MTIME / 8 ? fwp_riscv_timer(hart) >> shift : 0;
    return TRUE;
}

static guint64 merge_half(guint64 old, guint32 offset, guint64 value, guint64 lanes)
{
    guint shift = offset % 8 * 8;

    return (old & ~(lanes << shift)) | value << shift;
}

static gboolean write_register(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    FwpRiscv *hart = ((Clint *)device)->hart;
    guint32 *pending = &hart->csrs[FWP_CSR_MIP];

    if (offset == MSIP) {
        *pending = fwp_merge_lanes(*pending, value << FWP_RISCV_SOFTWARE,
                                   (lanes & 1) << FWP_RISCV_SOFTWARE);
        hart->task_asked_for_interrupt = (value & 1) && hart->n_open_traps == 0;
    } else if (offset / 8 == MTIMECMP / 8) {
        hart->timer_compare = merge_half(hart->timer_compare, offset, value, lanes);
    } else if (offset / 8 == MTIME / 8) {
        hart->timer_base = merge_half(fwp_riscv_timer(hart), offset, value, lanes) - hart->cpu.time;
    }
    fwp_riscv_review_interrupts(hart);
    return TRUE;
}

static void fire(FwpDevice *device)
{
    fwp_riscv_review_interrupts(((Clint *)device)->hart);
}

void fwp_riscv_add_clint(FwpRiscv *hart)
{
    Clint *clint = g_new(Clint, 1);

    *clint = (Clint){{ADDRESS, SIZE, read_register, write_register, fire}, hart};
    hart->clint = &clint->device;
    hart->timer_compare = G_MAXUINT64;
    fwp_memory_add_device(hart->cpu.memory, hart->clint);
}
