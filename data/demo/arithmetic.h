/* Integer arithmetic, for a core with no floating point. */
#pragma once

#include <stdint.h>

static inline int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    if (value < low)
        return low;
    if (value > high)
        return high;
    return value;
}

static inline int32_t magnitude(int32_t value)
{
    return value < 0 ? -value : value;
}

static inline uint32_t square_root(uint32_t value)
{
    uint32_t root = 0;

    for (uint32_t bit = 1U << 15; bit; bit >>= 1) {
        if ((root | bit) * (root | bit) <= value)
            root |= bit;
    }
    return root;
}
