/* What board.h promises, on picolibc's semihosting. */
#include "../board.h"

#include <semihost.h>

void print(const char *text)
{
    sys_semihost_write0(text);
}

void finish(int status)
{
    sys_semihost_exit_extended(status);
}
