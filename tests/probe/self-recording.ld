SECTIONS
{
    .text 0x08000000 : { _stext = .; *(.vectors) *(.text*) _etext = .; *(.rodata*) }
    .bss 0x20000000 : { *(.bss*) }
}
