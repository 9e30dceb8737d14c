region_firmware = []
foreach name, flags : {'plain': ['-O0'], 'ticks': ['-O0', '-DTICKS'], 'optimised': ['-O1', '-DMANY'],
                       'hoisted': ['-O2', '-DHOISTED']}
  region_firmware += custom_target('regions-' + name,
    input: ['firmware/passes.c', '../coverage/firmware/link.ld'],
    output: name + '.elf',
    command: [arm_gcc, '-mcpu=cortex-m3', '-g', '-nostdlib', flags, '@INPUT0@', '-T', '@INPUT1@',
              '-o', '@OUTPUT@'],
  )
endforeach

test('regions',
  executable('test-regions', 'test-regions.c', dependencies: fixture_dep),
  depends: [fwprof, region_firmware, demo_firmware],
  kwargs: test_defaults,
)
test('passes',
  executable('test-passes', 'test-passes.c', dependencies: fixture_dep),
  kwargs: test_defaults,
)
benchmark('passes',
  executable('bench-passes', 'bench-passes.c', dependencies: fixture_dep),
  depends: fwprof,
  kwargs: benchmark_defaults,
)
