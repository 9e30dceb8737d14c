/* A small pre-emptive kernel whose tasks do little but pass messages along a line of queues, so
 * that its time goes to critical sections and task switches. */
#include "board.h"

#ifndef ROUNDS
#define ROUNDS 100
#endif
#define N_TASKS 6
#define STACK_WORDS 128
#define QUEUE_SIZE 2

typedef struct {
    uint32_t *stack;
    volatile int is_waiting;
} Task;

typedef struct {
    uint32_t items[QUEUE_SIZE];
    volatile unsigned n_put, n_taken;
    Task *waiter;
} Queue;

static uint64_t stacks[N_TASKS][STACK_WORDS / 2];
static Task tasks[N_TASKS + 1], *current = &tasks[N_TASKS];
static Queue queues[N_TASKS - 1];
volatile uint32_t ticks, result;

NOINLINE static void mask(uint32_t priority)
{
    __asm volatile("msr basepri, %0; isb" : : "r"(priority) : "memory");
}

NOINLINE static void wait_for(Queue *queue)
{
    queue->waiter = current;
    current->is_waiting = 1;
    ICSR = PENDSV;
    mask(0);
    mask(0x80);
}

NOINLINE static void wake(Queue *queue)
{
    if (queue->waiter)
        queue->waiter->is_waiting = 0;
    queue->waiter = 0;
}

NOINLINE static void put(Queue *queue, uint32_t item)
{
    mask(0x80);
    while (queue->n_put - queue->n_taken == QUEUE_SIZE)
        wait_for(queue);
    queue->items[queue->n_put++ % QUEUE_SIZE] = item;
    wake(queue);
    mask(0);
}

NOINLINE static uint32_t take(Queue *queue)
{
    mask(0x80);
    while (queue->n_put == queue->n_taken)
        wait_for(queue);

    uint32_t item = queue->items[queue->n_taken++ % QUEUE_SIZE];
    wake(queue);
    mask(0);
    return item;
}

NOINLINE static uint32_t scramble(uint32_t item)
{
    for (int i = 0; i < 16; i++)
        item = (item ^ item >> 15) * 0x2c1b3c6d + 1;
    return item;
}

static void stage(int index)
{
    for (uint32_t round = 0; index < N_TASKS - 1 || round < ROUNDS; round++) {
        uint32_t item = scramble(index > 0 ? take(&queues[index - 1]) : round);

        if (index < N_TASKS - 1)
            put(&queues[index], item);
        else
            result += item;
    }
    finish(0);
}

__attribute__((used)) uint32_t *choose(uint32_t *stack)
{
    current->stack = stack;
    do
        current = current >= &tasks[N_TASKS - 1] ? tasks : current + 1;
    while (current->is_waiting);
    return current->stack;
}

NAKED void PendSV_Handler(void)
{
    __asm("mrs r0, psp; stmdb r0!, {r4-r11}; bl choose; ldm r0!, {r4-r11}; msr psp, r0;"
          "mvn r0, #2; bx r0");
}

void SysTick_Handler(void)
{
    ticks++;
    ICSR = PENDSV;
}

int main(void)
{
    static uint32_t unused_stack[8];

    for (int i = 0; i < N_TASKS; i++) {
        uint32_t *frame = (uint32_t *)stacks[i] + STACK_WORDS - 8;

        frame[0] = i;
        frame[6] = (uint32_t)stage & ~1U;
        frame[7] = 1U << 24;
        tasks[i].stack = frame - 8;
    }
    __asm volatile("msr psp, %0" : : "r"(unused_stack + 8));
    SHPR3 = 0xffff0000;
    start_systick(25000);
    ICSR = PENDSV;
    for (;;) {
    }
}
