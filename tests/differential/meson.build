foreach name : ['dependences', 'maps', 'products', 'scalars']
  suites += {
    'differential-' + name: {
      'sources': tornado_gen.process(name + '.c'),
      'dependencies': differential_dep,
      'runs': device_runs.keys(),
    },
  }
endforeach
