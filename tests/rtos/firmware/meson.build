# Each is built as tests/rtos/firmware/NAME.elf; kernel.h says what it does.
rtos_firmware = []
foreach name, recipe : {
  'freertos': ['freertos.c', '-g'],
  'freertos-bare': ['freertos.c'],
  'freertos-smp': ['freertos.c', '-g', '-DN_CORES=2'],
  'freertos-smp-core1': ['freertos.c', '-g', '-DN_CORES=2', '-DCORE=1'],
  'zephyr': ['zephyr.c', '-g', '-DN_CORES=2'],
  'zephyr-bare': ['zephyr.c', '-DNO_THREAD_NAMES'],
  'threadx': ['threadx.c', '-g'],
  'threadx-bare': ['threadx.c'],
  'rtx5': ['rtx5.c', '-g'],
  'rtx5-bare': ['rtx5.c'],
  'osek': ['osek.c', '-g'],
  'osek-unoptimised': ['osek.c', '-g', '-O0'],
}
  flags = []
  foreach word : recipe
    flags += word.endswith('.c') ? files(word) : word
  endforeach
  rtos_firmware += custom_target('rtos-' + name,
    input: 'scheduler.c',
    output: name + '.elf',
    depend_files: 'kernel.h',
    command: [
      arm_gcc, '-mcpu=cortex-m3', '-mthumb', '-O2', '-fno-optimize-sibling-calls', '-ffreestanding',
      '-nostdlib', '-Wall', '-Wextra', '-T', files('../../../data/demo/motor.ld'),
      '-o', '@OUTPUT@', '@INPUT@', flags,
    ],
  )
endforeach
