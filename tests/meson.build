subdir('support')

# Each folder adds its suites (see support/suite.h):
#
#   suites += {'ir-print': {'sources': files('print.c'), 'dependencies': [ir_dep]}}
#
# Only `sources` is required. The other keys are `dependencies`, `c_args`, `env`, `depends` and `timeout`.
suites = {}

subdir('ir')
subdir('plugins')
subdir('emit')

foreach name, suite : suites
  program = executable(
    name,
    suite['sources'],
    c_args: suite.get('c_args', []),
    dependencies: [suite_dep, suite.get('dependencies', [])],
  )
  test(
    name,
    program,
    suite: name.split('-')[0],
    env: suite.get('env', {}),
    depends: suite.get('depends', []),
    timeout: suite.get('timeout', 120),
  )
endforeach
