# What the nRF51 and the nRF52 have in common. A task sets its event at once. Where the chip does
# not show whether a peripheral runs, that is kept in the unused word at +0xf00.

peripheral CLOCK 0x40000000 interrupt 0
  sets +0x000[0] +0x100[0]          # the crystal starts
  sets +0x000[0] +0x40c[0]
  clears +0x004[0] +0x40c[0]
  constant +0x40c[16] 1
  sets +0x008[0] +0x104[0]          # the slow clock starts, from the source that was chosen
  sets +0x008[0] +0x418[16]
  clears +0x00c[0] +0x418[16]
  follow +0x418[1:0] +0x518[1:0]
  sets +0x010[0] +0x10c[0]          # calibration
  interrupt +0x100[0] +0x304[0]
  interrupt +0x104[0] +0x304[1]
  interrupt +0x10c[0] +0x304[3]

peripheral UART0 0x40002000 interrupt 2
  sets +0x000[0] +0xf00[0]
  clears +0x004[0] +0xf00[0]
  output +0x51c[7:0] then +0x11c[0]
  input +0x518[7:0] then +0x108[0] while +0xf00[0]
  interrupt +0x108[0] +0x304[2]
  interrupt +0x11c[0] +0x304[7]

peripheral TIMER0 0x40008000 interrupt 8
peripheral TIMER1 0x40009000 interrupt 9
peripheral TIMER2 0x4000a000 interrupt 10
  stored +0x510 4
  sets +0x000[0] +0xf00[0]
  clears +0x004[0] +0xf00[0]
  clears +0x010[0] +0xf00[0]
  timer +0xf04 rate 16MHz while +0xf00[0] width +0x508[1:0] 16,8,24,32 divide +0x510[3:0] 1,2,4,8,16,32,64,128,256,512,512,512,512,512,512,512
  clears +0x00c[0] +0xf04
  copies +0x040[0] +0xf04 +0x540
  copies +0x044[0] +0xf04 +0x544
  copies +0x048[0] +0xf04 +0x548
  copies +0x04c[0] +0xf04 +0x54c
  compare +0xf04 +0x540 +0x140[0] restart +0x200[0]
  compare +0xf04 +0x544 +0x144[0] restart +0x200[1]
  compare +0xf04 +0x548 +0x148[0] restart +0x200[2]
  compare +0xf04 +0x54c +0x14c[0] restart +0x200[3]

peripheral RTC0 0x4000b000 interrupt 11
peripheral RTC1 0x40011000 interrupt 17
  sets +0x000[0] +0xf00[0]
  clears +0x004[0] +0xf00[0]
  timer +0x504[23:0] rate 32768Hz while +0xf00[0] prescaler +0x508[11:0] wraps +0x104[0]
  clears +0x008[0] +0x504[23:0]
  compare +0x504[23:0] +0x540[23:0] +0x140[0]
  compare +0x504[23:0] +0x544[23:0] +0x144[0]
  compare +0x504[23:0] +0x548[23:0] +0x148[0]
  compare +0x504[23:0] +0x54c[23:0] +0x14c[0]
  # The tick event is the wrap of a counter whose top is 0.
  timer +0xf04 rate 32768Hz while +0xf00[0] prescaler +0x508[11:0] top +0xf08 wraps +0x100[0]
  interrupt +0x100[0] +0x304[0]
  interrupt +0x104[0] +0x304[1]

peripheral TIMER0 0x40008000 interrupt 8
peripheral TIMER1 0x40009000 interrupt 9
peripheral TIMER2 0x4000a000 interrupt 10
peripheral RTC0 0x4000b000 interrupt 11
peripheral RTC1 0x40011000 interrupt 17
  interrupt +0x140[0] +0x304[16]
  interrupt +0x144[0] +0x304[17]
  interrupt +0x148[0] +0x304[18]
  interrupt +0x14c[0] +0x304[19]

# INTENSET and INTENCLR
peripheral CLOCK 0x40000000
peripheral UART0 0x40002000
peripheral TIMER0 0x40008000
peripheral TIMER1 0x40009000
peripheral TIMER2 0x4000a000
peripheral RTC0 0x4000b000
peripheral RTC1 0x40011000
  sets +0x304 +0x304
  clears +0x308 +0x304
  follow +0x308 +0x304

peripheral TEMP 0x4000c000
  sets +0x000[0] +0x100[0]
  constant +0x508 100               # 25 °C

peripheral RNG 0x4000d000
  constant +0x100 1
  timer +0x508[7:0]                 # varies, and is the same in every run

peripheral NVMC 0x4001e000
  constant +0x400 1
  unlocks +0x504[1:0]

peripheral GPIO 0x50000000
  sets +0x508 +0x504
  clears +0x50c +0x504
  sets +0x518 +0x514
  clears +0x51c +0x514
