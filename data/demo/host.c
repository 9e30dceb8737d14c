#include "host.h"

#include <stdint.h>

enum {
    SYS_WRITE0 = 0x04,
    SYS_EXIT = 0x18,
    STOPPED_BY_ERROR = 0x20023,
    STOPPED_BY_EXIT = 0x20026,
};

static inline void call_host(uint32_t operation, uintptr_t argument)
{
#ifdef STANDALONE
    (void)operation;
    (void)argument;
#else
    register uint32_t r0 __asm("r0") = operation;
    register uintptr_t r1 __asm("r1") = argument;

    __asm volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
#endif
}

void host_print(const char *text)
{
    call_host(SYS_WRITE0, (uintptr_t)text);
}

void host_exit(bool success)
{
    call_host(SYS_EXIT, success ? STOPPED_BY_EXIT : STOPPED_BY_ERROR);
}
