#include "cortex-m.h"
#include "host.h"

extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[], _estack[];

int main(void);

uint32_t SystemCoreClock = 24000000;

void Reset_Handler(void)
{
    const uint32_t *initial = _sidata;

    for (uint32_t *word = _sdata; word < _edata; word++)
        *word = *initial++;
    for (uint32_t *word = _sbss; word < _ebss; word++)
        *word = 0;
    main();
}

static void Fault_Handler(void)
{
    host_exit(false);
    for (;;)
        wait_for_interrupt();
}

typedef union {
    uint32_t *stack;
    void (*handler)(void);
} Vector;

__attribute__((section(".isr_vector"), used)) static const Vector vectors[] = {
    [0] = {.stack = _estack},
    [1] = {.handler = Reset_Handler},
    [2] = {.handler = Fault_Handler},
    [3] = {.handler = Fault_Handler},
    [11] = {.handler = SVC_Handler},
    [14] = {.handler = PendSV_Handler},
    [15] = {.handler = SysTick_Handler},
    [16 + ADC_IRQ] = {.handler = ADC_IRQHandler},
};
