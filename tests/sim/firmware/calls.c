/* Calls of every kind, many times over, amid interrupts, faults and code that changes in RAM. */
#include "board.h"

#include <setjmp.h>

#define ROUNDS 40000

static jmp_buf escape;
static uint16_t patched[] __attribute__((aligned(4))) = {0x3000, 0x4770}; /* ADDS R0, #0; BX LR */
volatile uint32_t total, watched, ticks;

NOINLINE static uint32_t leaf(uint32_t value)
{
    for (uint32_t i = value >> 29; i > 0; i--)
        total += i;
    if (value % 4099 == 0)
        watched = value;
    if (value % 1021 == 0)
        (void)REGISTER(0x70000000);
    return value * 1664525 + 1013904223;
}

NOINLINE static uint32_t tail(uint32_t value)
{
    return value & 0x100 ? leaf(value + 1) : value + ticks;
}

NOINLINE static uint32_t longer_tail(uint32_t value)
{
    return tail(value ^ value >> 7);
}

static uint32_t odd(uint32_t value);

NOINLINE static uint32_t even(uint32_t value)
{
    return value % 8 ? odd(value - 1) : leaf(value);
}

NOINLINE static uint32_t odd(uint32_t value)
{
    return even(value - value % 2);
}

NOINLINE static uint32_t recurse(uint32_t depth, uint32_t value)
{
    if (depth == 0 && value % 61 == 0)
        longjmp(escape, 1);
    return depth == 0 ? value : leaf(recurse(depth - 1, value));
}

NOINLINE static uint32_t with_array(uint32_t value)
{
    volatile uint32_t array[1 + (value >> 30)];

    array[0] = leaf(value);
    return array[0];
}

void SysTick_Handler(void)
{
    ticks += tail(ticks << 8) >> 30;
}

/* Steps over the load, which is a narrow one. */
NAKED void HardFault_Handler(void)
{
    __asm(".syntax unified; ldr r0, [sp, #24]; adds r0, #2; str r0, [sp, #24]; bx lr");
}

int main(void)
{
    static uint32_t (*const functions[])(uint32_t) = {leaf, longer_tail, even, with_array};
    static volatile uint32_t state = 1, round;

    start_systick(9973);
    SHPR3 = 0xffff0000;
    (void)setjmp(escape);
    while (++round < ROUNDS) {
        state = functions[state >> 30](leaf(state));
        state = longer_tail(leaf(state)) + recurse(round % 5000 ? state >> 30 : 300, state);
        if (round % 8192 == 0)
            ((volatile uint16_t *)patched)[0]++;
        state = ((uint32_t(*)(uint32_t))((uint32_t)patched | 1))(state);
    }
    return 0;
}
