/* FLASH and RAM are given with --defsym; BOOT_STAGE leaves room before the vector table. */
ENTRY(Reset_Handler)
PROVIDE(BOOT_STAGE = 0);

SECTIONS
{
    .text FLASH : {
        FILL(0xa5a5a5a5)
        . += BOOT_STAGE;
        KEEP(*(.vectors))
        *(.text*) *(.rodata*) *(.init) *(.fini)
    }
    .ARM.exidx : { *(.ARM.exidx*) }
    .eh_frame : { *(.eh_frame) }
    data_image = ALIGN(4);
    .data RAM : AT(data_image) { data_start = .; *(.ramfunc) *(.data*) . = ALIGN(4); data_end = .; }
    .bss : { *(.bss*) *(COMMON) . = ALIGN(8); end = .; }
    stack_top = RAM + 16K;
}
