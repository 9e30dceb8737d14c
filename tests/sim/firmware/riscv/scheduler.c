/* Two tasks under one trap handler. One yields by ECALL from a leaf function, and the other is
 * pre-empted by the timer. The first is started by a plain return. */
#include "hart.h"

#define PERIOD 5000
#define N_WORDS 32 /* x1 to x31, with the PC in the place of x0 */
#define STACK_WORDS 256
#define ECALL 11
#define EACH_REGISTER(instruction)                                                                 \
    ".irp n,1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"       \
    " " instruction " x\\n, 4*\\n(sp)\n .endr\n"

__attribute__((aligned(16))) uint32_t stacks[3][STACK_WORDS];
static uint32_t *saved[2];
static int current;
static volatile int work;

NOINLINE static void crunch(int n)
{
    while (n-- > 0)
        work++;
}

NOINLINE static void yield(void)
{
    volatile int frame[8];

    frame[0] = 0;
    __asm volatile("ecall" ::: "memory");
}

static void polite(void)
{
    WRITE_CSR(mstatus, MIE);
    for (int i = 0; i < 20; i++) {
        crunch(10);
        yield();
    }
    finish(0);
}

static void greedy(void)
{
    for (;;)
        crunch(100);
}

__attribute__((used)) static uint32_t *choose(uint32_t *frame)
{
    frame[0] = READ_CSR(mepc) + (READ_CSR(mcause) == ECALL ? 4 : 0);
    saved[current] = frame;
    current = !current;
    MTIMECMP = MTIME + PERIOD;
    WRITE_CSR(mepc, saved[current][0]);
    return saved[current];
}

NAKED __attribute__((aligned(4))) static void trap(void)
{
    __asm("addi sp, sp, -128\n" EACH_REGISTER("sw"));
    __asm("mv a0, sp; la sp, stacks + 3072; call choose; mv sp, a0");
    __asm(EACH_REGISTER("lw") "addi sp, sp, 128; mret");
}

NAKED static void launch(void (*task)(void), uint32_t *stack)
{
    __asm("mv ra, a0; mv sp, a1; ret");
}

int main(void)
{
    saved[1] = stacks[1] + STACK_WORDS - N_WORDS;
    saved[1][0] = (uint32_t)greedy;
    WRITE_CSR(mtvec, trap);
    WRITE_CSR(mie, TIMER);
    launch(polite, stacks[0] + STACK_WORDS);
    return 1;
}
