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
}

# These have many tasks that can't simply be called, and so are interpreted.
device_runs += {'no-compiler': {'TORNADO_TEST_DEVICES': 'cpu', 'TORNADO_CC': 'no-such-compiler', 'TORNADO_TEST_SMALL': '1'}}
foreach part : ['aggregates', 'arithmetic', 'host_loops', 'lanes', 'reductions', 'rows', 'safety', 'work_items']
  name = 'differential-' + part
  suites += {name: suites[name] + {'runs': suites[name]['runs'] + ['no-compiler']}}
endforeach
