/* Two tasks that use the FPU and one that does not, switched as real kernels do it: each keeps its
 * own EXC_RETURN, which says whether it has floating-point registers to save. */
#include "board.h"

#define N_TASKS 3
#define STACK_WORDS 256
#define N_SAVED 9 /* r4 to r11, and EXC_RETURN */

static uint64_t stacks[N_TASKS + 1][STACK_WORDS / 2];
static uint32_t *saved[N_TASKS + 1];
static volatile int current = N_TASKS, ticks;

NOINLINE static float add_up(float step)
{
    float total = 0;

    for (int i = 0; i < 1000; i++)
        total += step;
    return total;
}

static void adder(volatile int step)
{
    while (add_up((float)step) == (float)(1000 * step)) {
    }
    finish(1);
}

static void idler(int unused)
{
    for (;;) {
    }
}

__attribute__((used)) uint32_t *choose(uint32_t *stack)
{
    saved[current] = stack;
    current = (current + 1) % N_TASKS;
    if (++ticks == 30)
        finish(0);
    return saved[current];
}

NAKED void SysTick_Handler(void)
{
    __asm("mrs r0, psp; tst lr, #16; it eq; vstmdbeq r0!, {s16-s31}; stmdb r0!, {r4-r11, lr};"
          "bl choose;"
          "ldm r0!, {r4-r11, lr}; tst lr, #16; it eq; vldmeq r0!, {s16-s31}; msr psp, r0; bx lr");
}

static void create(int index, void (*entry)(int), int argument)
{
    uint32_t *frame = (uint32_t *)stacks[index] + STACK_WORDS - 8;

    frame[-1] = __ARM_ARCH >= 8 ? 0xffffffbc : 0xfffffffd;
    frame[0] = argument;
    frame[6] = (uint32_t)entry & ~1U;
    frame[7] = 1U << 24;
    saved[index] = frame - N_SAVED;
}

int main(void)
{
    create(0, adder, 3);
    create(1, idler, 0);
    create(2, adder, 5);
    __asm volatile("msr psp, %0" : : "r"(stacks[N_TASKS] + STACK_WORDS / 2));
    start_systick(3000);
    idler(0);
    return 1;
}
