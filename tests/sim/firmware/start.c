/* The vector table, start-up, and what newlib needs to print. */
#include "board.h"

extern uint32_t data_image[], data_start[], data_end[], stack_top[];
int main(void);

uint32_t semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm("r0") = operation;
    register const void *r1 __asm("r1") = argument;

    __asm volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

void print(const char *text)
{
    semihost(0x04, text);
}

void finish(int status)
{
    const uint32_t reason_and_code[] = {0x20026, status};

    for (;;)
        semihost(0x20, reason_and_code);
}

__attribute__((used)) int _write(int file, const char *bytes, int size)
{
    for (int i = 0; i < size; i++)
        semihost(0x03, bytes + i);
    return size;
}

void Reset_Handler(void)
{
    const uint32_t *from = data_image;

#ifdef __ARM_FP
    CPACR = 0xf << 20;
    __asm volatile("dsb; isb");
#endif
    for (volatile uint32_t *to = data_start; to < data_end; to++)
        *to = *from++;
    finish(main());
}

void Default_Handler(void)
{
    for (;;) {
    }
}

#define HANDLER(name) void name(void) __attribute__((weak, alias("Default_Handler")))
HANDLER(HardFault_Handler);
HANDLER(UsageFault_Handler);
HANDLER(SVC_Handler);
HANDLER(PendSV_Handler);
HANDLER(SysTick_Handler);
HANDLER(First_Handler);
HANDLER(Second_Handler);
HANDLER(Third_Handler);

__attribute__((section(".vectors"), used)) const void *const vectors[] = {
    stack_top,
    Reset_Handler,
    Default_Handler,
    HardFault_Handler,
    [6] = UsageFault_Handler,
    [11] = SVC_Handler,
    [14] = PendSV_Handler,
    SysTick_Handler,
    First_Handler,
    Second_Handler,
    Third_Handler,
};
