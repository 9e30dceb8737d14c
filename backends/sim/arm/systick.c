/* SysTick counts down to 0, where it fires, and reloads on the tick after. Nothing runs for each
 * tick: the count is worked out from the time whenever it is needed. */
#include "sim/arm/arm.h"

enum {
    CSR = 0x0,
    RVR = 0x4,
    CVR = 0x8,
};

#define CSR_ENABLE (1U << 0)
#define CSR_INTERRUPT (1U << 1)
#define CSR_CORE_CLOCK (1U << 2)
#define CSR_REACHED_ZERO (1U << 16)
#define CALIB_NO_REFERENCE 0xc0000000 /* so it always counts the core's clock */
#define COUNT_MASK 0xffffff

typedef struct {
    FwpArmDevice base;
    guint32 control, reload, count;
    gint64 time; /* of that count */
} SysTick;

static gint64 next_zero(const SysTick *systick)
{
    if (!(systick->control & CSR_ENABLE) || (systick->count == 0 && systick->reload == 0))
        return FWP_NEVER;
    return systick->time + (systick->count ? systick->count : systick->reload + 1);
}

static void catch_up(SysTick *systick)
{
    FwpArm *arm = systick->base.arm;
    gint64 now = MAX(arm->cpu.time, systick->time);
    gint64 zero = next_zero(systick);
    guint32 period = systick->reload + 1;

    if (zero <= now) {
        systick->count = (period - (now - zero) % period) % period;
        systick->control |= CSR_REACHED_ZERO;
        if (systick->control & CSR_INTERRUPT)
            fwp_arm_pend(arm, FWP_ARM_SYSTICK);
    } else if (zero != FWP_NEVER && now > systick->time) {
        systick->count = zero - now;
    }
    systick->time = now;
}

/* While its interrupt is pending, firing again would change nothing. Staying quiet then lets the
 * engine see that a core which has it masked is stuck. */
static void schedule(SysTick *systick)
{
    FwpArm *arm = systick->base.arm;
    gboolean interrupts =
        (systick->control & CSR_INTERRUPT) && !fwp_arm_set_has(&arm->pending, FWP_ARM_SYSTICK);

    fwp_cpu_schedule(&arm->cpu, &systick->base.device, interrupts ? next_zero(systick) : FWP_NEVER);
}

static void systick_fire(FwpDevice *device)
{
    catch_up((SysTick *)device);
    schedule((SysTick *)device);
}

void fwp_arm_clear_pending(FwpArm *arm, guint number)
{
    if (number == FWP_ARM_SYSTICK)
        catch_up((SysTick *)arm->systick);
    fwp_arm_set_put(&arm->pending, number, FALSE);
    if (number == FWP_ARM_SYSTICK)
        schedule((SysTick *)arm->systick);
}

static gboolean systick_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    SysTick *systick = (SysTick *)device;
    FwpArm *arm = systick->base.arm;

    if (!fwp_arm_may_configure(arm))
        return FALSE;
    catch_up(systick);

    const guint32 registers[] = {systick->control | CSR_CORE_CLOCK, systick->reload, systick->count,
                                 CALIB_NO_REFERENCE};
    *value = registers[offset / 4];
    if (offset == CSR && !arm->cpu.memory->is_debugger)
        systick->control &= ~CSR_REACHED_ZERO;
    return TRUE;
}

static gboolean systick_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    SysTick *systick = (SysTick *)device;

    if (!fwp_arm_may_configure(systick->base.arm))
        return FALSE;
    catch_up(systick);
    if (offset == CSR) {
        systick->control =
            fwp_merge_lanes(systick->control, value, lanes & (CSR_ENABLE | CSR_INTERRUPT));
    } else if (offset == RVR) {
        systick->reload = fwp_merge_lanes(systick->reload, value, lanes & COUNT_MASK);
    } else if (offset == CVR) {
        systick->count = 0;
        systick->control &= ~CSR_REACHED_ZERO;
    }
    schedule(systick);
    return TRUE;
}

void fwp_arm_add_systick(FwpArm *arm)
{
    arm->systick = fwp_arm_add_device(
        arm, (FwpDevice){0xe000e010, 0x10, systick_read, systick_write, systick_fire},
        sizeof(SysTick));
}
