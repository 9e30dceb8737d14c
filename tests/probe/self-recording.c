/* Firmware that sends sixty addresses through a small RTT ring, and keeps a readprofile table. */
#include <stdint.h>

#define RING_SIZE 61
#define STEP 2

typedef struct {
    const char *name;
    volatile char *buffer;
    uint32_t size, write_offset, read_offset, flags;
} Ring;

volatile struct {
    char signature[16];
    uint32_t n_up, n_down;
    Ring up[2];
} rtt __asm__("_SEGGER_RTT");

extern char text_start[] __asm__("_stext");
static volatile char ring[RING_SIZE];
volatile uint32_t table[512];
volatile uint32_t *table_pointer;

static void count(void (*function)(void))
{
    table[((uintptr_t)function - (uintptr_t)text_start) / STEP]++;
}

void alpha(void)
{
    __asm__ volatile("nop; nop; nop; nop; nop; nop");
}

void beta(void)
{
    __asm__ volatile("nop");
}

static void send(char character)
{
    uint32_t next = (rtt.up[1].write_offset + 1) % RING_SIZE;

    while (next == rtt.up[1].read_offset) {
        alpha();
        count(alpha);
    }
    ring[rtt.up[1].write_offset] = character;
    rtt.up[1].write_offset = next;
}

static void start(void)
{
    table[0] = STEP;
    table_pointer = table;
    for (int i = 0; i < 7; i++)
        count(beta);
    rtt.n_up = 2;
    rtt.up[1].buffer = ring;
    rtt.up[1].size = RING_SIZE;
    for (int i = 0; i < 10; i++)
        rtt.signature[i] = "SEGGER RTT"[i];
    for (int i = 0; i < 60; i++) {
        for (int shift = 28; shift >= 0; shift -= 4)
            send("0123456789abcdef"[(uintptr_t)(i % 3 ? alpha : beta) >> shift & 15]);
        send('\n');
    }
    for (;;)
        alpha();
}

__attribute__((section(".vectors"))) const void *const vectors[] = {(void *)0x20002000, start};
