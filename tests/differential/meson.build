foreach name : [
  'dependences',
  'host_loops',
  'maps',
  'products',
  'reductions',
  'rows',
  'safety',
  'scalars',
  'variants',
  'work_items',
]
  suites += {
    'differential-' + name: {
      'sources': tornado_gen.process(name + '.c'),
      'dependencies': differential_dep,
      'runs': device_runs.keys(),
    },
  }
endforeach
