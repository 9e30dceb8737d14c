/* Starts a chip's clocks as its vendor's code does, waits for a timer, and prints by its UART. */
#include "board.h"

static void await(uint32_t address, uint32_t mask, uint32_t value)
{
    while ((REGISTER(address) & mask) != value) {
    }
}

#if defined(STM32F4)

/* ST's HAL turns the PLL off, by a bit band, before it sets it up, and waits for that too. */
static void start(void)
{
    REGISTER(0x40023800) |= 1 << 16;
    await(0x40023800, 1 << 17, 1 << 17);
    for (uint32_t turn = 1; turn <= 3; turn++) {
        REGISTER(0x42470060) = turn % 2;
        await(0x40023800, 1 << 25, turn % 2 << 25);
    }
    REGISTER(0x40023c00) = 5;
    await(0x40023c00, 15, 5);
    REGISTER(0x40023808) |= 2;
    await(0x40023808, 12, 8);

    REGISTER(0x4000002c) = 999;
    REGISTER(0x40000000) = 1;
    await(0x40000010, 1, 1);
}

static void put(char character)
{
    await(0x40004400, 1 << 7, 1 << 7);
    REGISTER(0x40004404) = character;
}

#elif defined(NRF52)

static void start(void)
{
    REGISTER(0x40000000) = 1;
    await(0x40000100, 1, 1);
    REGISTER(0x40011540) = 3;
    REGISTER(0x40011000) = 1;
    await(0x40011140, 1, 1);
    REGISTER(0x40002500) = 8;
}

static void put(char character)
{
    REGISTER(0x40002120) = 0;
    REGISTER(0x40002544) = (uint32_t)&character;
    REGISTER(0x40002548) = 1;
    REGISTER(0x40002008) = 1;
    await(0x40002120, 1, 1);
}

#else

static void start(void)
{
    REGISTER(0x40000008) = 999;
    REGISTER(0x40000000) = 9;
    await(0x4000000c, 1, 1);
    REGISTER(0x40004008) = 1;
}

static void put(char character)
{
    await(0x40004004, 1, 0);
    REGISTER(0x40004000) = character;
}

#endif

int main(void)
{
    start();
    for (const char *text = "up\n"; *text; text++)
        put(*text);
    return 0;
}
