/* Code under test. The tests know these line numbers. */
#include "library.h"

int classify(int value)
{
    if (value < 0)
        return -1;
    if (value > 100)
        return 1;
    return 0;
}

int sum_to(int last)
{
    int sum = 0;

    for (int i = 1; i <= last; i++)
        sum += i;
    if (sum < 0)
        sum = 0; /* LCOV_EXCL_LINE */
    return sum;
}

int halve(int value)
{
    return value / 2;
}
