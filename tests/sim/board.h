/* Builds firmware for the simulator's tests, and runs it as a user would. */
#pragma once

#include "support.h"

#define CORTEX_M0 "-mcpu=cortex-m0 "
#define CORTEX_M3 "-mcpu=cortex-m3 "
#define CORTEX_M4 "-mcpu=cortex-m4 -mfloat-abi=hard "
#define CORTEX_M7 "-mcpu=cortex-m7 -mfloat-abi=hard "
#define CORTEX_M23 "-mcpu=cortex-m23 "
#define CORTEX_M33 "-mcpu=cortex-m33 -mfloat-abi=hard "
#define RV32IMAC "-march=rv32imac -mabi=ilp32 -misa-spec=2.2 "
#define RV32IMAFC "-march=rv32imafc -mabi=ilp32f -misa-spec=2.2 "
#define AT_SECURE "-Wl,--defsym=FLASH=0x10000000,--defsym=RAM=0x38000000 "
#define AT_ZERO "-Wl,--defsym=FLASH=0,--defsym=RAM=0x20000000 "
#define AT_FLASH "-Wl,--defsym=FLASH=0x08000000,--defsym=RAM=0x20000000 "

/* Each replaces the last firmware, whose path is ELF. */
#define ELF scratch_path("firmware.elf")
void build_file(const char *name, const char *flags); /* in the firmware folder, with start.c */
void build_text(const char *text, const char *flags); /* as "test.c", after board.h's line */
void run_compiler(const char *flags, const char *source);
/* With picolibc's start-up, for the memory of QEMU's "virt". */
void build_riscv_file(const char *name, const char *flags);
void build_riscv_text(const char *text, const char *flags);

#define RECORDING scratch_path("run.fwprof")
#define simulate(...) run_fwprof("record", "sim", "--elf", ELF, "-o", RECORDING, ##__VA_ARGS__)
/* What follows "qemu-system-riscv32" to run it, with an empty command line as in ours. */
#define QEMU_VIRT                                                                                  \
    "-M", "virt", "-bios", "none", "-display", "none", "-semihosting-config",                      \
        "enable=on,arg=", "-kernel", ELF
#define table(id) report_csv(RECORDING, "--table", id)

/* The cell in @column of the row whose first column is @name. */
gint64 lookup(const Csv *csv, const char *name, const char *column);
/* A row of the last recording's health table. */
void assert_fact(const char *key, const char *value);

#define KERNEL(code)                                                                               \
    "NAKED void kernel(void) { __asm(\".syntax unified;" code "\"); }\n"                           \
    "int main(void) { kernel(); return 0; }"
void assert_kernel_takes(const char *core, gint64 cycles);
