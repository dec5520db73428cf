check = dependency('check')

suite_dep = declare_dependency(
  link_with: static_library('suite', 'suite.c', include_directories: includes, dependencies: check),
  include_directories: includes,
  dependencies: [check, libm],
)

ir_test_dep = declare_dependency(
  link_with: static_library('ir_test', 'ir_test.c', dependencies: [suite_dep, ir_dep]),
  dependencies: ir_dep,
)

devices_dep = declare_dependency(
  link_with: static_library('devices', 'devices.c', dependencies: [suite_dep, tornado_dep]),
  dependencies: tornado_dep,
)
