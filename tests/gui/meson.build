spy = shared_module('spy', 'spy.c', dependencies: [toolkit_dep, dependency('gtk4-x11')])

driver_dep = declare_dependency(
  link_with: static_library('gui-driver', 'driver.c', dependencies: support_dep),
  dependencies: support_dep,
)
gui_programs = [fwprof, fwprof_gui, spy, demo_firmware]

test('window', executable('test-window', 'test-window.c', dependencies: driver_dep),
  depends: gui_programs,
  kwargs: test_defaults,
)
test('views', executable('test-views', 'test-views.c', dependencies: driver_dep),
  depends: gui_programs,
  kwargs: test_defaults,
)
test('timeline',
  executable('test-timeline', 'test-timeline.c', dependencies: [driver_dep, sketch_dep]),
  depends: gui_programs,
  kwargs: test_defaults,
)
test('probe-window', executable('test-probe', 'test-probe.c', dependencies: [driver_dep, rig_dep]),
  depends: gui_programs,
  kwargs: test_defaults,
)
test('listing', executable('test-listing', 'test-listing.c', dependencies: [support_dep, widgets_dep]),
  kwargs: test_defaults,
)

# docs/retake-screenshot runs this.
run_target('screenshot',
  command: [executable('screenshot', 'screenshot.c', dependencies: driver_dep)],
  depends: gui_programs,
  env: test_env,
)
