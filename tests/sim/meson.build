board_dep = declare_dependency(
  link_with: static_library('test-board', 'board.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach name, needs : {
  'cores': [],
  'counts': [],
  'events': [],
  'engines': [backends_dep],
  'instructions': [backends_dep, dependency('unicorn')],
  'profile': [],
  'riscv': [],
  'riscv-instructions': [backends_dep, dependency('unicorn')],
  'runs': [],
  'suites': [],
  'targets': [],
}
  test('sim-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [board_dep, needs]),
    depends: fwprof,
    kwargs: test_defaults,
  )
endforeach

qemu_plugin = shared_module('qemu-profile', 'qemu-profile.c',
  override_options: ['b_sanitize=none', 'optimization=2'],
)
benchmark('sim',
  executable('bench-sim', 'bench-sim.c', dependencies: board_dep),
  depends: [fwprof, qemu_plugin],
  kwargs: benchmark_defaults,
)
