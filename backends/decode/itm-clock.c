/* A global timestamp leaves out the upper bytes of its low part where they have not changed, and
 * its high part unless that has. So time goes by the differences in the bits that are known. */
#include "decode/itm-clock.h"

/* A longer step, of 2 to the power of 46 ticks, is a reset or damage. */
#define MAX_MISSED_WRAPS (1U << 20)

static void take_low(FwpItmClock *clock, const FwpItmPacket *packet)
{
    guint64 mask = (1U << MIN(7 * packet->size, FWP_ITM_GLOBAL_LOW_BITS)) - 1;
    guint64 low = (clock->low & ~mask) | packet->value;

    clock->now += (gint64)((low - clock->low) & clock->low_mask);
    clock->high += low < clock->low;
    clock->low = low;
    clock->low_mask |= mask;
}

static void take_high(FwpItmClock *clock, const FwpItmPacket *packet)
{
    guint64 n_missed_wraps = packet->value - clock->high;

    if (clock->knows_high && n_missed_wraps < MAX_MISSED_WRAPS && clock->now < G_MAXINT64 / 2)
        clock->now += (gint64)(n_missed_wraps << FWP_ITM_GLOBAL_LOW_BITS);
    clock->high = packet->value;
    clock->knows_high = TRUE;
}

gboolean fwp_itm_clock_take_global(FwpItmClock *clock, const FwpItmPacket *packet)
{
    if (clock->timestamps != FWP_ITM_GLOBAL_TIMESTAMPS)
        return FALSE;
    if (packet->kind == FWP_ITM_GLOBAL_TIME_HIGH) {
        take_high(clock, packet);
        return TRUE;
    }
    take_low(clock, packet);
    return packet->id == 0;
}
