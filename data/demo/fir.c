#include "fir.h"

/* A Hamming window whose sum is 1 << 15. */
static const int16_t coefficients[FIR_TAPS] = {
    77,  79,  86,  97,  112, 131, 154, 180, 210, 243, 279, 317, 357, 399, 442, 486,
    530, 574, 617, 660, 701, 740, 777, 811, 843, 871, 896, 917, 934, 947, 956, 961,
    961, 956, 947, 934, 917, 896, 871, 843, 811, 777, 740, 701, 660, 617, 574, 530,
    486, 442, 399, 357, 317, 279, 243, 210, 180, 154, 131, 112, 97,  86,  79,  77,
};

int32_t fir_filter(Fir *fir, int16_t sample)
{
    uint32_t position = fir->newest = (fir->newest + 1) % FIR_TAPS;
    int32_t sum = 0;

    fir->history[position] = sample;
    for (uint32_t tap = 0; tap < FIR_TAPS; tap++) {
        sum += coefficients[tap] * fir->history[position];
        position = (position - 1) % FIR_TAPS;
    }
    return sum >> 15;
}
