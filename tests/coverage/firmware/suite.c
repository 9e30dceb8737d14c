/* One test binary for each value of VALUE. It runs on the host too. */
#include "library.h"

#ifndef VALUE
#define VALUE 5
#endif
#ifndef ROUNDS
#define ROUNDS 10
#endif

volatile int result;

int main(void)
{
    result = classify(VALUE);
    result = sum_to(ROUNDS);
#if VALUE < 0
    result = halve(result);
#endif
    return 0;
}
