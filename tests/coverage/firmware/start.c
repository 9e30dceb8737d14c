/* The least that runs main() and exits by semihosting. */
int main(void);

void _start(void)
{
    main();
    __asm__ volatile("movs r0, #0x18\n ldr r1, =0x20026\n bkpt 0xab");
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {(void *)0x20001000,
                                                                           _start};
