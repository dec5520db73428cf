if 'cpu' not in plugin_by_name
  subdir_done()
endif

suites += {
  'source-running': {
    'sources': files('running.c'),
    'c_args': '-DTASKS_FILE="@0@"'.format(meson.current_source_dir() / 'tasks.h'),
    'dependencies': [devices_dep, plugin_common_dep],
    'depends': [tornado_cc, plugins],
    'env': {'TORNADO_TEST_DEVICES': 'cpu,opencl,ptx'},
  },
  'source-compiling': {
    'sources': files('compiling.c'),
    'dependencies': [tornado_dep, plugin_common_dep],
    'depends': [tornado_cc, plugins],
    'env': {'TORNADO_DEVICE': 'cpu'},
  },
}

# A program that isn't built with the sanitizers can't load a library that is.
foreach language : get_option('b_sanitize') == 'none' ? ['c', 'python'] : []
  test(
    'source-outside-' + language,
    find_program('outside.sh'),
    args: [
      language,
      find_program('meson').full_path(),
      meson.global_build_root(),
      get_option('prefix'),
      get_option('bindir'),
      get_option('libdir'),
      meson.project_source_root(),
    ],
    suite: ['source', 'install'],
    timeout: 300,
  )
endforeach
