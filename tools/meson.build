subdir('tornado-conformance')
subdir('tornado-devices')

# These are defined here, because a meson.build in their folders would put build folders where the executables go.
launcher = executable('tornado', 'tornado/main.c', include_directories: includes, install: true)

# Tells tornado-cc that it isn't installed.
configure_file(output: 'build-tree', configuration: configuration_data())
tornado_cc_paths = []
foreach name, path : {
  'SOURCE_ROOT': meson.project_source_root(),
  'BUILD_ROOT': meson.project_build_root(),
  'INSTALLED_BINDIR': prefix_dir / get_option('bindir'),
  'INSTALLED_LIBDIR': prefix_dir / get_option('libdir'),
  'INSTALLED_INCLUDEDIR': prefix_dir / get_option('includedir'),
}
  tornado_cc_paths += '-D@0@="@1@"'.format(name, path)
endforeach
tornado_cc = executable(
  'tornado-cc',
  'tornado-cc/apart.c',
  'tornado-cc/arguments.c',
  'tornado-cc/hls.c',
  'tornado-cc/main.c',
  'tornado-cc/show.c',
  'tornado-cc/system.c',
  c_args: tornado_cc_paths,
  dependencies: [front_dep, jit_dep, support_dep],
  install_rpath: is_system_installation and get_option('libclang_prefix') == '' ? '' : clang_library_dir,
  install: true,
)

# For files with tasks: executable(..., tornado_gen.process('kernels.c'), dependencies: tornado_dep).
# It preprocesses, so further -D and -I flags go in process(..., extra_args: [...]), not in c_args.
tornado_gen_arguments = []
foreach word : cc.cmd_array()
  tornado_gen_arguments += '--cc=' + word
endforeach
# We can't see whether another project compiles with -pedantic, so it gets the form that suits either.
own_flags = ['-std=' + get_option('c_std'), '-D_GNU_SOURCE', '-I' + meson.project_source_root(), '-I' + meson.project_source_root() / 'include']
tornado_gen = generator(
  tornado_cc,
  output: '@BASENAME@.unit.c',
  depfile: '@BASENAME@.unit.d',
  arguments: tornado_gen_arguments
  + (meson.is_subproject() ? ['-Wpedantic', '-Wno-pedantic'] : own_flags)
  + ['--emit=c', '@EXTRA_ARGS@', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
)
