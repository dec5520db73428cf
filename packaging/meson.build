# What other projects' builds find us by, and the man pages.

meson.override_dependency('tornado', tornado_dep)
meson.override_find_program('tornado-cc', tornado_cc)

# Named by flags rather than by target, so that users need none of our private dependencies' .pc files.
import('pkgconfig').generate(
  name: 'tornado',
  description: 'Runs plain C loops on GPUs and CPU cores',
  libraries: ['-L${libdir}', is_system_installation ? [] : '-Wl,-rpath,${libdir}', '-ltornado'],
)

cmake_dir = prefix_dir / get_option('libdir') / 'cmake/Tornado'
cmake_values = {'version': meson.project_version()}
foreach folder : ['bindir', 'includedir']
  cmake_values += {folder: run_command(relative_path, cmake_dir, prefix_dir / get_option(folder), check: true).stdout().strip()}
endforeach
foreach name : ['TornadoConfig.cmake', 'TornadoConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values, install_dir: cmake_dir)
endforeach

install_data('../examples/plugin/template.c', install_dir: get_option('datadir') / 'tornado')

# Each page is made from the tool's --help, so the two can't differ.
man_pages = []
help2man = find_program('help2man', required: get_option('man').disable_auto_if(meson.is_subproject()))
if not help2man.found()
  subdir_done()
endif
foreach name, page : {
  'tornado': [launcher, 'run a program with settings for Tornado'],
  'tornado-cc': [tornado_cc, 'compile C programs that have tasks'],
  'tornado-conformance': [tornado_conformance, 'check a plugin for Tornado'],
  'tornado-devices': [tornado_devices, 'list the devices that Tornado can use'],
}
  man_pages += custom_target(
    input: 'man-pages.h2m',
    output: name + '.1',
    command: [
      help2man,
      ['--no-info', '--include', '@INPUT@', '--output', '@OUTPUT@', '--name', page[1]],
      ['--version-string', meson.project_version(), '--source', 'Tornado ' + meson.project_version()],
      page[0],
    ],
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
