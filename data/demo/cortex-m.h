/* The Cortex-M3's own peripherals, which are all that this firmware touches. */
#pragma once

#include <stdint.h>

#define REGISTER(type, address) (*(volatile type *)(address))

#define SYST_CSR REGISTER(uint32_t, 0xE000E010)
#define SYST_RVR REGISTER(uint32_t, 0xE000E014)
#define SYST_CVR REGISTER(uint32_t, 0xE000E018)
#define NVIC_ISER REGISTER(uint32_t, 0xE000E100)
#define NVIC_ISPR REGISTER(uint32_t, 0xE000E200)
#define NVIC_PRIORITY(irq) REGISTER(uint8_t, 0xE000E400 + (irq))
#define SCB_ICSR REGISTER(uint32_t, 0xE000ED04)
#define PENDSV_PRIORITY REGISTER(uint8_t, 0xE000ED22)
#define SYSTICK_PRIORITY REGISTER(uint8_t, 0xE000ED23)

#define SYST_CSR_ENABLE (1U << 0)
#define SYST_CSR_TICKINT (1U << 1)
#define SYST_CSR_CORE_CLOCK (1U << 2)
#define SCB_ICSR_PENDSVSET (1U << 28)
#define XPSR_THUMB (1U << 24)

#define ADC_IRQ 18

extern uint32_t SystemCoreClock;

void Reset_Handler(void);
void SVC_Handler(void);
void PendSV_Handler(void);
void SysTick_Handler(void);
void ADC_IRQHandler(void);

static inline void interrupts_disable(void)
{
    __asm volatile("cpsid i" ::: "memory");
}

static inline void interrupts_enable(void)
{
    __asm volatile("cpsie i\n isb" ::: "memory");
}

static inline void interrupt_raise(unsigned irq)
{
    NVIC_ISPR = 1U << irq;
    __asm volatile("dsb\n isb" ::: "memory");
}

static inline void wait_for_interrupt(void)
{
    __asm volatile("wfi");
}
