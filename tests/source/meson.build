if 'cpu' not in plugin_by_name
  subdir_done()
endif

source_flags = [
  '-DTASKS_FILE="@0@"'.format(meson.current_source_dir() / 'tasks.h'),
  '-DSANITIZERS="@0@"'.format(get_option('b_sanitize') == 'none' ? '' : '-fsanitize=' + get_option('b_sanitize')),
]
suites += {
  'source-running': {
    'sources': files('running.c'),
    'c_args': source_flags,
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
  'source-emit': {
    'sources': files('emit.c'),
    'dependencies': [workshop_dep, ptx_compiler_dep],
    'c_args': source_flags,
    'depends': [tornado_cc, libtornado, compile_only_plugin],
    'env': {'TORNADO_PLUGIN_PATH': device_runs['nvrtc']['TORNADO_PLUGIN_PATH']},
  },
}
