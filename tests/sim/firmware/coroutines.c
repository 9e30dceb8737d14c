/* Two coroutines that switch stacks with no exception. */
#include "board.h"

static uint32_t stack[64];
static uint32_t *main_context, *producer_context;
volatile int produced;

NAKED NOINLINE static void swap(uint32_t **from, uint32_t *to)
{
    __asm("push {r4-r7, lr}\n mov r2, sp\n str r2, [r0]\n mov sp, r1\n pop {r4-r7, pc}");
}

NOINLINE static void produce(void)
{
    produced++;
}

static void producer(void)
{
    for (;;) {
        produce();
        swap(&producer_context, main_context);
    }
}

int main(void)
{
    stack[63] = (uint32_t)producer;
    producer_context = &stack[59];
    while (produced < 7)
        swap(&main_context, producer_context);
    return 0;
}
