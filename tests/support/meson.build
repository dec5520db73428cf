check = dependency('check')

suite_dep = declare_dependency(
  link_with: static_library('suite', 'suite.c', include_directories: includes, dependencies: check),
  include_directories: includes,
  dependencies: [check, libm],
)
