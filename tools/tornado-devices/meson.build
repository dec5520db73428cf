# From the installed tools to the library, so that the installation can be moved.
bin_to_lib = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / get_option('libdir'),
  check: true,
).stdout().strip()

tornado_devices = executable(
  'tornado-devices',
  'main.c',
  dependencies: [tornado_dep, dependency('hwloc', version: '>=2.5'), jansson],
  install: true,
  install_rpath: '$ORIGIN' / bin_to_lib,
)
