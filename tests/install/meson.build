# Each script builds a program as a user would, in a temporary folder. common.sh has what they share.
if 'cpu' not in plugin_by_name
  subdir_done()
endif

install_env = {
  'MESON': find_program('meson').full_path(),
  'SOURCE_ROOT': meson.project_source_root(),
  'BUILD_ROOT': meson.project_build_root(),
  'VERSION': meson.project_version(),
  'INSTRUMENTED': get_option('b_sanitize') != 'none' or get_option('b_coverage') ? 'yes' : '',
}
foreach folder : ['prefix', 'bindir', 'libdir', 'includedir', 'mandir']
  install_env += {folder.to_upper(): get_option(folder)}
endforeach

foreach name : ['debian', 'wrap', 'cmake', 'cxx', 'headers', 'make', 'meson', 'moved_prefix', 'probes', 'python', 'source_string', 'tools']
  test(
    'install-' + name.replace('_', '-'),
    find_program(name + '.sh'),
    env: install_env,
    depends: [libtornado, plugins, launcher, tornado_cc, tornado_conformance, tornado_devices, man_pages],
    suite: ['install', 'plain'],
    priority: name in ['debian', 'wrap'] ? 1 : 0, # they build Tornado again
    timeout: 1200,
  )
endforeach
