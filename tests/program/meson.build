firmware_dep = declare_dependency(
  link_with: static_library('test-firmware', 'firmware.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach name : ['functions', 'images', 'instructions', 'lines', 'sources', 'variables']
  test('program-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: firmware_dep),
    kwargs: test_defaults,
  )
endforeach

benchmark('symbols',
  executable('bench-symbols', 'bench-symbols.c', dependencies: firmware_dep),
  kwargs: benchmark_defaults,
)
