/* A walk through newlib: sorting, formatting, the maths library and longjmp. */
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef ROUNDS
#define ROUNDS 1
#endif

static jmp_buf escape;
static volatile int seed = 7;

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int descend(int depth)
{
    if (depth == 0)
        longjmp(escape, seed);
    return depth < 0 ? 0 : descend(depth - 1) * seed + 1;
}

static long long classify(int kind, long long value)
{
    switch (kind % 7) {
    case 0:
        return value / 3;
    case 1:
        return value * seed;
    case 2:
        return value << 5;
    case 3:
        return value % 1000003;
    case 4:
        return -value;
    default:
        return value + kind;
    }
}

static void describe(char *text, size_t size)
{
    int numbers[60];
    long long total = 1;

    for (int i = 0; i < 60; i++)
        numbers[i] = rand() % 1000;
    qsort(numbers, 60, sizeof *numbers, compare);
    for (int i = 0; i < 60; i++)
        total = classify(numbers[i], total % 100000000000) + numbers[i];
    snprintf(text, size, "%d %ld %.6f %g %x", numbers[30], (long)total, sin(seed) + exp(seed / 3.0),
             sqrtf((float)numbers[9]) * pow(1.5, seed), (unsigned)strtod("12345.678e2", NULL));
}

int main(void)
{
    char text[100];

    for (int i = 0; i < ROUNDS; i++)
        describe(text, sizeof text);
    if (setjmp(escape) == 0)
        descend(5);
    printf("%s\n", text);
    return fflush(stdout);
}
