/* What control firmware does in floating point: filters, a controller, a transform and geometry. */
#include "board.h"

#include <math.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif
#ifndef REAL
#define REAL float
#define MATHS(name) name##f
#else
#define MATHS(name) name
#endif
#define N 64
#define N_TAPS 16

typedef REAL Real;

static Real samples[N + N_TAPS], taps[N_TAPS], real[N], imaginary[N];
volatile Real result;

NOINLINE static void filter(void)
{
    for (int i = 0; i < N; i++) {
        Real sum = 0;

        for (int k = 0; k < N_TAPS; k++)
            sum += taps[k] * samples[i + k];
        real[i] = sum;
        imaginary[i] = 0;
    }
}

NOINLINE static Real control(Real target)
{
    Real integral = 0, position = 0;

    for (int i = 0; i < N; i++) {
        Real error = target - position + samples[i];
        Real drive = error * (Real)0.8 + integral;

        integral += error / 50;
        if (drive > 1)
            drive = 1;
        else if (drive < -1)
            drive = -1;
        position += (Real)(int)(drive * 1000) / 4096;
    }
    return position;
}

NOINLINE static void transform(void)
{
    for (int span = N / 2; span > 0; span /= 2) {
        Real angle = (Real)3.14159265 / (Real)span;
        Real turn_x = MATHS(cos)(angle), turn_y = -MATHS(sin)(angle), x = 1, y = 0;

        for (int k = 0; k < span; k++) {
            Real next_x = x * turn_x - y * turn_y;

            for (int i = k; i < N; i += 2 * span) {
                Real a = real[i] - real[i + span], b = imaginary[i] - imaginary[i + span];

                real[i] += real[i + span];
                imaginary[i] += imaginary[i + span];
                real[i + span] = a * x - b * y;
                imaginary[i + span] = a * y + b * x;
            }
            y = x * turn_y + y * turn_x;
            x = next_x;
        }
    }
}

NOINLINE static Real measure(void)
{
    Real total = 0;

    for (int i = 0; i < N / 2; i++)
        total += MATHS(sqrt)(real[i] * real[i] + imaginary[i] * imaginary[i]);
    return MATHS(log)(total + 1) + MATHS(atan2)(imaginary[3], real[3]);
}

int main(void)
{
    for (int i = 0; i < N + N_TAPS; i++) {
        samples[i] = MATHS(sin)((Real)i / 3);
        taps[i % N_TAPS] = 1 / (Real)(i + 1);
    }
    for (int round = 0; round < ROUNDS; round++) {
        samples[round % N] = control((Real)(round % 7)) / 8;
        filter();
        transform();
        result = measure();
    }
    return 0;
}
