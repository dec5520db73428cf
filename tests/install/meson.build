if 'cpu' in plugin_by_name
  test(
    'install-moved-prefix',
    find_program('moved_prefix.sh'),
    args: [
      find_program('meson').full_path(),
      meson.global_build_root(),
      get_option('prefix'),
      get_option('bindir'),
      get_option('libdir'),
      files('../../examples/matmul.c'),
    ],
    suite: 'install',
    timeout: 300,
  )
endif
