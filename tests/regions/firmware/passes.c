/* Code with known passes. The tests find lines by the words in their comments. */
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define APART __attribute__((noinline))

volatile int sink, mode, woken;

void SysTick_Handler(void)
{
    woken = 1; /* wakes */
}

APART static void constant_loop(void)
{
    sink = 0;                    /* loop_from */
    for (int i = 0; i < 50; i++) /* loop_head */
        sink += i;
    sink = 1; /* loop_to */
}

APART static int recurse(int depth)
{
    return depth ? recurse(depth - 1) + sink : 0;
}

APART static void leave_early(int round)
{
    sink = 2; /* early_from */
    if (round % 4 == 0)
        return;
    sink = 3; /* early_to */
}

APART static void rare_path(void)
{
    for (int i = 0; i < 200; i++)
        sink++; /* rare_line */
}

APART static void step(int round)
{
    if (round == 37)
        rare_path();
    sink = round;
}

static inline __attribute__((always_inline)) void folded(void)
{
    sink = 4;
}

APART static void tiny(void)
{
    sink = 5;
}

void _start(void)
{
#ifdef TICKS
    REGISTER(0xe000e014) = 996;
    REGISTER(0xe000e010) = 7;
#endif
    for (int round = 0; round < 500; round++) {
        mode = round >= 100;
        constant_loop();
        recurse(3);
        leave_early(round);
        step(round);
        folded();
        if (woken)
            woken = 0; /* woken_up */
    }
#ifdef HOISTED
    for (int i = 0; i < 300; i++) {
        sink = 6; /* hoisted_from */
        constant_loop();
        sink = 7; /* hoisted_to */
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sink = 8; /* unrolled_from */
        constant_loop();
        sink = 9; /* unrolled_to */
    }
#endif
#ifdef MANY
    for (int i = 0; i < 400000; i++)
        tiny();
#endif
    tiny();
    __asm__ volatile("movs r0, #0x18\n ldr r1, =0x20026\n bkpt 0xab");
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {
    (void *)0x20001000, _start, [15] = SysTick_Handler};
