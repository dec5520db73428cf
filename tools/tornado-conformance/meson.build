tornado_conformance = executable(
  'tornado-conformance',
  # Checks run in this order.
  files('checks_device.c', 'checks_program.c', 'checks_launch.c', 'checks_optional.c'),
  files('../../core/plugin_table.c', 'check.c', 'kernels.c', 'kernels_spirv.c', 'main.c', 'run.c'),
  include_directories: includes,
  dependencies: [libdl, libm, threads],
  install: true,
)
