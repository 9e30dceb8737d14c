draw_fixture_dep = declare_dependency(
  link_with: static_library('draw-fixture', 'fixture.c', dependencies: support_dep),
  dependencies: [support_dep, dependency('cairo')],
)

foreach name : ['lanes', 'scene']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: draw_fixture_dep),
       kwargs: test_defaults)
endforeach

benchmark('timeline',
          executable('bench-timeline', 'bench-timeline.c', dependencies: draw_fixture_dep),
          kwargs: benchmark_defaults)
