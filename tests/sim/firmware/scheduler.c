/* Two workers and a task that yields under a round-robin scheduler, on the process stack unless
 * ON_MSP. */
#include "board.h"

#define N_TASKS 3
#define STACK_WORDS 128
#ifdef ON_MSP
#define GET_STACK "mov r0, sp\n sub sp, #16\n"
#define SET_STACK "mov sp, r0\n movs r0, #6\n"
#else
#define GET_STACK "mrs r0, psp\n"
#define SET_STACK "msr psp, r0\n movs r0, #2\n"
#endif

static uint64_t stacks[N_TASKS][STACK_WORDS / 2];
static uint32_t *saved[N_TASKS + 1];
static volatile int current = N_TASKS, ticks;

NOINLINE static void work(int amount)
{
    for (volatile int i = 0; i < amount; i++) {
    }
}

static void worker(int amount)
{
    for (;;)
        work(amount);
}

static void yielder(int amount)
{
    for (;;) {
        work(amount);
        ICSR = PENDSV;
    }
}

__attribute__((used)) uint32_t *choose(uint32_t *stack)
{
    saved[current] = stack;
    current = current >= N_TASKS - 1 ? 0 : current + 1;
    return saved[current];
}

/* Unoptimised code does not use r8 to r11. */
NAKED void PendSV_Handler(void)
{
    __asm(".syntax unified\n" GET_STACK "subs r0, #16\n stm r0!, {r4-r7}\n subs r0, #16\n"
          "bl choose\n ldm r0!, {r4-r7}\n" SET_STACK "mvns r0, r0\n bx r0\n");
}

void SysTick_Handler(void)
{
    if (++ticks == 20)
        finish(0);
    ICSR = PENDSV;
}

static void create(int index, void (*entry)(int), int argument)
{
    uint32_t *frame = (uint32_t *)stacks[index] + STACK_WORDS - 8;

    frame[0] = argument;
    frame[6] = (uint32_t)entry & ~1U;
    frame[7] = 1U << 24;
    saved[index] = frame - 4;
}

int main(void)
{
    static uint32_t unused_stack[4];

    create(0, worker, 10);
    create(1, worker, 20);
    create(2, yielder, 30);
    __asm volatile("msr psp, %0" : : "r"(unused_stack + 4));
    start_systick(5000);
    ICSR = PENDSV;
    return 1;
}
