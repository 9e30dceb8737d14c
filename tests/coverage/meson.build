foreach name : ['coverage', 'compare']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), 'suite.c', dependencies: fixture_dep),
    depends: fwprof,
    kwargs: test_defaults,
  )
endforeach
