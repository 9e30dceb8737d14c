/* What the test firmware shares. */
#pragma once

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)
#define SYST_CVR REGISTER(0xe000e018)
#define NVIC_ISER REGISTER(0xe000e100)
#define NVIC_ISPR REGISTER(0xe000e200)
#define NVIC_IPR0 REGISTER(0xe000e400)
#define ICSR REGISTER(0xe000ed04)
#define CCR REGISTER(0xe000ed14)
#define SHPR3 REGISTER(0xe000ed20)
#define SHCSR REGISTER(0xe000ed24)
#define CPACR REGISTER(0xe000ed88)
#define PENDSV (1U << 28)

#define NOINLINE __attribute__((noinline))
#define NAKED __attribute__((naked))

uint32_t semihost(uint32_t operation, const void *argument);
void print(const char *text);
__attribute__((noreturn)) void finish(int status);

static inline void start_systick(uint32_t period)
{
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = 7;
}
