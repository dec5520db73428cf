if not check.found() or get_option('examples').disabled() or not png.found() or 'cpu' not in plugin_by_name
  message('The examples are not tested: that needs them to be enabled, Check, libpng and the cpu plugin.')
  subdir_done()
endif

program = executable('test-examples', 'examples.c', dependencies: [suite_dep, devices_dep, rig_dep, png])
foreach backend : ['cpu', 'opencl', 'ptx']
  test(
    'examples-' + backend,
    program,
    suite: ['examples', backend],
    env: {'TORNADO_TEST_DEVICES': backend},
    depends: [examples, plugins],
    timeout: 300,
  )
endforeach
