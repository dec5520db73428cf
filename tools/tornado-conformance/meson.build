tornado_conformance = executable(
  'tornado-conformance',
  # Checks run in this order.
  files('checks_device.c', 'checks_program.c', 'checks_launch.c', 'checks_optional.c'),
  files('check.c', 'kernels.c', 'kernels_spirv.c', 'main.c', 'run.c'),
  include_directories: includes,
  dependencies: [support_dep, libm],
  install: true,
)
