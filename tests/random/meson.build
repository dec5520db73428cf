generate = executable(
  'generate',
  files(
    'expression.c',
    'generate.c',
    'loop.c',
    'matrix.c',
    'odd_loop.c',
    'scope.c',
    'statement.c',
    'time_loop.c',
    'value.c',
  ),
  include_directories: includes,
)

sample = custom_target(output: 'sample.c', command: [generate, '6', '8'], capture: true)
suites += {
  'random-sample': {
    'sources': tornado_gen.process(sample, extra_args: '-w'),
    'c_args': '-w',
    'dependencies': differential_dep,
    # Oclgrind gets wrong answers from some optimised kernels that are right on PoCL.
    'env': {'OCLGRIND_BUILD_OPTIONS': '-cl-opt-disable'},
    'runs': device_runs.keys(),
  },
}
