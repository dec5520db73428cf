bin_to_lib = run_command(relative_path, prefix_dir / get_option('bindir'), prefix_dir / get_option('libdir'), check: true)
tornado_devices = executable(
  'tornado-devices',
  'main.c',
  include_directories: includes,
  dependencies: [tornado_dep, hwloc, jansson],
  install: true,
  install_rpath: is_system_installation ? '' : '$ORIGIN' / bin_to_lib.stdout().strip(),
)
