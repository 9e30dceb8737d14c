/* What firmware itself uses of the DWT and the ITM: the cycle counter, and text on port 0. */
#include "sim/arm/arm.h"

#define DWT_CTRL 0x0
#define DWT_CYCCNT 0x4
#define CTRL_COUNTS_CYCLES 1U
#define PORT_IS_READY 1

typedef struct {
    FwpArmDevice base;
    guint32 control, cycles;
    gint64 time; /* of that count */
} Dwt;

static void catch_up(Dwt *dwt)
{
    gint64 now = dwt->base.arm->cpu.time;

    if (dwt->control & CTRL_COUNTS_CYCLES)
        dwt->cycles += now - dwt->time;
    dwt->time = now;
}

static gboolean dwt_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    Dwt *dwt = (Dwt *)device;

    catch_up(dwt);
    *value = offset == DWT_CYCCNT ? dwt->cycles : dwt->control;
    return fwp_arm_may_configure(dwt->base.arm);
}

static gboolean dwt_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    Dwt *dwt = (Dwt *)device;
    guint32 *target = offset == DWT_CTRL ? &dwt->control : &dwt->cycles;

    if (!fwp_arm_may_configure(dwt->base.arm))
        return FALSE;
    catch_up(dwt);
    *target = fwp_merge_lanes(*target, value, lanes);
    return TRUE;
}

static gboolean port_read(FwpDevice *device, guint32 offset, guint32 *value)
{
    *value = PORT_IS_READY;
    return TRUE;
}

static gboolean port_write(FwpDevice *device, guint32 offset, guint32 value, guint32 lanes)
{
    const FwpHost *host = &((FwpArmDevice *)device)->arm->cpu.host;

    for (guint shift = 0; offset == 0 && host->print && shift < 32; shift += 8) {
        char byte = (char)(value >> shift);

        if (byte != '\0')
            host->print(host->data, &byte, 1);
    }
    return TRUE;
}

void fwp_arm_add_trace_units(FwpArm *arm)
{
    fwp_arm_add_device(arm, (FwpDevice){0xe0001000, 8, dwt_read, dwt_write}, sizeof(Dwt));
    fwp_arm_add_device(arm, (FwpDevice){0xe0000000, 4 * 32, port_read, port_write},
                       sizeof(FwpArmDevice));
}
