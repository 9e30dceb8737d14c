/* A low-pass filter that takes the noise out of the speed sensor. */
#pragma once

#include <stdint.h>

#define FIR_TAPS 64

typedef struct {
    int16_t history[FIR_TAPS];
    uint32_t newest;
} Fir;

int32_t fir_filter(Fir *fir, int16_t sample);
