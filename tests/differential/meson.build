# A suite is NAME.c and its `more` files. It has every run but those that it `omits`, or `only` some.
differential_suites = {
  'aggregates': {'more': ['aggregates_helpers.c']},
  # Oclgrind runs the loops that its optimiser has vectorised wrongly.
  'applications': {'env': {'OCLGRIND_BUILD_OPTIONS': '-cl-opt-disable'}},
  'arithmetic': {'omits': ['oclgrind']},
  'dependences': {},
  'device_limits': {},
  'directives': {'more': ['one_thread.c']},
  'fusion': {'omits': ['opencl-own', 'level-zero']},
  'host_loops': {},
  'huge': {'omits': ['nvrtc', 'opencl-own', 'oclgrind', 'level-zero', 'spirv', 'fpga']},
  'lanes': {'omits': ['nvrtc', 'opencl-own', 'oclgrind', 'fpga']},
  # Oclgrind runs the switch in `jumps` wrongly once its optimiser has been over it.
  'loop_forms': {'env': {'OCLGRIND_BUILD_OPTIONS': '-cl-opt-disable'}},
  'many_cores': {'only': ['cpu'], 'env': {'HWLOC_SYNTHETIC': 'core:16 pu:1'}},
  'maps': {},
  'nests': {'omits': ['nvrtc', 'opencl-own']},
  'products': {},
  'reductions': {},
  'rows': {},
  'safety': {},
  'scalars': {},
  'stencils': {},
  'teams': {},
  'time_tiles': {'omits': ['opencl-own', 'level-zero', 'fpga']},
  'types': {'omits': ['oclgrind']},
  'variants': {},
  'work_items': {},
}

foreach name, suite : differential_suites
  runs = []
  foreach run : suite.get('only', device_runs.keys())
    runs += run in suite.get('omits', []) ? [] : run
  endforeach
  suites += {
    'differential-' + name: {
      'sources': tornado_gen.process(name + '.c', suite.get('more', [])),
      'dependencies': differential_dep,
      'env': suite.get('env', {}),
      'runs': runs,
    },
  }
endforeach
