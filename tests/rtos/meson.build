subdir('firmware')

foreach name : ['kernels', 'tasks', 'svd', 'unwind']
  test('rtos-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      dependencies: [backends_dep, fixture_dep, firmware_dep],
      include_directories: '../program',
    ),
    depends: [rtos_firmware, fwprof],
    kwargs: test_defaults,
  )
endforeach
