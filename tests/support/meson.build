support_dep = declare_dependency(
  link_with: static_library('test-support', 'support.c', dependencies: model_dep),
  include_directories: '.',
  dependencies: model_dep,
)
fixture_dep = declare_dependency(
  link_with: static_library('test-fixture', 'fixture.c', dependencies: support_dep),
  dependencies: support_dep,
)
