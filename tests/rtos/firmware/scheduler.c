#include "kernel.h"

#define SYST_CSR (*(volatile uint32_t *)0xE000E010)
#define SYST_RVR (*(volatile uint32_t *)0xE000E014)
#define SYST_RUN_WITH_INTERRUPT 7
#define XPSR_THUMB (1U << 24)
#define STACK_WORDS 128

typedef struct {
    uint32_t r4_to_r11[8];
    uint32_t r0_to_r3[4], r12, lr, pc, xpsr;
} Context;

extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[], _estack[];

uint32_t SystemCoreClock = 10000000;
volatile uint32_t ticks;

static _Alignas(8) uint32_t stacks[N_TASKS][STACK_WORDS];
static uint32_t *stack_pointers[N_TASKS];
static unsigned running = N_TASKS;

void copy_name(char *to, const char *from)
{
    while ((*to++ = *from++))
        continue;
}

__attribute__((noinline)) void spend(unsigned n_rounds)
{
    for (volatile unsigned i = 0; i < n_rounds; i++)
        continue;
}

/* Its frame has no fixed size, so unwinding needs the frame pointer. */
__attribute__((noinline)) static void descend(unsigned depth)
{
    volatile char *scratch = __builtin_alloca(4 + depth * 4);

    if (depth)
        descend(depth - 1);
    spend(5);
    scratch[0] = 0;
}

static void sensor_task(void)
{
    for (;;)
        spend(100);
}

static void logger_task(void)
{
    for (;;)
        descend(3);
}

static void idle_task(void)
{
    for (;;)
        __asm volatile("nop");
}

static void task_returned(void)
{
    for (;;)
        continue;
}

__attribute__((used)) static uint32_t *switch_task(uint32_t *stack_pointer)
{
    static const uint8_t schedule[] = {SENSOR, LOGGER, SENSOR, IDLE,   SENSOR,
                                       LOGGER, SENSOR, IDLE,   SENSOR, LOGGER};

    if (running < N_TASKS)
        stack_pointers[running] = stack_pointer;
    kernel_tick();
    running = schedule[ticks++ % sizeof schedule];
    kernel_set_running(running);
    return stack_pointers[running];
}

__attribute__((naked)) void SysTick_Handler(void)
{
    __asm volatile("mrs   r0, psp\n"
                   "stmdb r0!, {r4-r11}\n"
                   "bl    switch_task\n"
                   "ldmia r0!, {r4-r11}\n"
                   "msr   psp, r0\n"
                   "mvn   lr, #2\n"
                   "bx    lr\n");
}

void Reset_Handler(void)
{
    static void (*const entries[N_TASKS])(void) = {sensor_task, logger_task, idle_task};
    static uint32_t discarded[8];
    const uint32_t *initial = _sidata;

    for (uint32_t *word = _sdata; word < _edata; word++)
        *word = *initial++;
    for (uint32_t *word = _sbss; word < _ebss; word++)
        *word = 0;
    for (unsigned task = 0; task < N_TASKS; task++) {
        Context *context = (Context *)&stacks[task][STACK_WORDS] - 1;

        context->pc = (uintptr_t)entries[task] & ~1U;
        context->lr = (uintptr_t)task_returned;
        context->xpsr = XPSR_THUMB;
        stack_pointers[task] = (uint32_t *)context;
    }
    kernel_create_tasks();
    __asm volatile("msr psp, %0" : : "r"(discarded + 8));
    SYST_RVR = SystemCoreClock / 1000 - 1;
    SYST_CSR = SYST_RUN_WITH_INTERRUPT;
    for (;;)
        __asm volatile("nop");
}

__attribute__((section(".isr_vector"), used)) static const union {
    uint32_t *stack;
    void (*handler)(void);
} vectors[] = {{.stack = _estack}, {.handler = Reset_Handler}, [15] = {.handler = SysTick_Handler}};
