# A sanitizer needs more memory and stack than the caps allow.
if 'cpu' in plugin_by_name and get_option('b_sanitize') == 'none'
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
