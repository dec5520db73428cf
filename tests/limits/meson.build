if 'cpu' in plugin_by_name
  suites += {
    'limits-sources': {
      'sources': files('sources.c'),
      'dependencies': [workshop_dep, threads, libdl],
      'depends': [tornado_cc, plugins],
      'suite': 'plain',
      'timeout': 600,
    },
  }
endif
