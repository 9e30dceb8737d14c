/* The CLINT and the CSRs, for RISC-V test firmware. */
#pragma once

#include "../board.h"

#define MSIP REGISTER(0x02000000)
#define MTIMECMP (*(volatile uint64_t *)0x02004000)
#define MTIME REGISTER(0x0200bff8)

#define MIE (1 << 3)
#define SOFTWARE (1 << 3)
#define TIMER (1 << 7)

#define READ_CSR(name)                                                                             \
    ({                                                                                             \
        uint32_t value;                                                                            \
        __asm volatile("csrr %0, " #name : "=r"(value));                                           \
        value;                                                                                     \
    })
#define WRITE_CSR(name, value) __asm volatile("csrw " #name ", %0" ::"r"(value) : "memory")
#define HANDLER __attribute__((interrupt, aligned(4)))
