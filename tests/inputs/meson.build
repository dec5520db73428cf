if 'cpu' not in plugin_by_name
  subdir_done()
endif

subdir('nonsense')

suites += {
  'inputs-no-compiler': {
    'sources': tornado_gen.process('no_compiler.c'),
    'dependencies': [fixture_dep, rig_dep],
    'depends': plugins,
  },
  'inputs-locales': {
    'sources': [tornado_gen.process('locales.c'), files('../../plugins/fpga/settings.c')],
    'dependencies': [fixture_dep, rig_dep],
    'depends': plugins,
  },
  'inputs-names': {
    'sources': tornado_gen.process('names.c', 'named_tasks.c'),
    'dependencies': differential_dep,
    'runs': ['cpu', 'ptx', 'nvrtc', 'opencl', 'spirv'] + ('fpga' in device_runs ? ['fpga'] : []),
  },
  'inputs-settings': {'sources': files('settings.c'), 'dependencies': [fixture_dep, rig_dep], 'depends': [plugins, remote_plugin]},
  'inputs-texts': {
    'sources': files('../core/on_device.c', 'texts.c'),
    'dependencies': [fixture_dep, jansson],
    'env': {'TORNADO_DEVICE': 'cpu'},
    'depends': plugins,
  },
}

# It links programs that have no sanitizer.
if get_option('b_sanitize') == 'none'
  suites += {
    'inputs-sources': {
      'sources': files('sources.c'),
      'dependencies': workshop_dep,
      'depends': [tornado_cc, libtornado, plugins],
      'suite': 'plain',
    },
  }
endif

# These have many tasks that can't simply be called, and so are interpreted.
device_runs += {'no-compiler': {'TORNADO_TEST_DEVICES': 'cpu', 'TORNADO_CC': 'no-such-compiler', 'TORNADO_TEST_SMALL': '1'}}
foreach part : ['aggregates', 'arithmetic', 'host_loops', 'lanes', 'reductions', 'rows', 'safety', 'work_items']
  name = 'differential-' + part
  suites += {name: suites[name] + {'runs': suites[name]['runs'] + ['no-compiler']}}
endforeach
