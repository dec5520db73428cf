# Tests stay out of the user's cache. A suite makes a temporary one, and any other program has none.
test_env = {'TORNADO_CACHE_DIR': '/dev/null'}
if get_option('b_sanitize') != 'none'
  # Tests ask for more memory than there is. LLVM, in PoCL, replaces a thread's signal stack. The leak check crashes
  # on the thread-local storage of drivers that have been unloaded. Forked children start threads.
  test_env += {
    'ASAN_OPTIONS': 'allocator_may_return_null=1:use_sigaltstack=0:intercept_tls_get_addr=0',
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(meson.current_source_dir() / 'drivers.leaks'),
    'TSAN_OPTIONS': 'die_after_fork=0:atexit_sleep_ms=0',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  }
endif
if get_option('b_sanitize') == 'thread'
  # Trials would find the drivers, whose locks TSan can't see.
  test_env += {'OCL_ICD_VENDORS': '/nonexistent', 'CUDA_VISIBLE_DEVICES': ''}
endif
add_test_setup('isolated', env: test_env, is_default: true)

check = dependency('check', required: get_option('tests'))
if not check.found()
  message('The tests are left out: they are disabled, or Check is missing.')
  subdir_done()
endif

subdir('level_zero')
subdir('support')

# Each folder adds its suites (see support/suite.h):
#
#   suites += {'ir-print': {'sources': files('print.c'), 'dependencies': [ir_dep]}}
#
# Only `sources` is required. The other keys are `dependencies`, `c_args`, `env`, `depends`, `timeout`, `suite` (a further one), and `runs`,
# which lists keys of `device_runs`: the suite then runs once for each.
suites = {}

subdir('ir')
subdir('plugins')
subdir('front')
subdir('normalise')
subdir('emit')
subdir('types')
subdir('fpga/stand_in')
subdir('differential')
subdir('random')
subdir('core')
subdir('threads')
subdir('faults')
subdir('fpga')
subdir('inputs')
subdir('source')
subdir('install')
subdir('manual')
subdir('fuzz')
subdir('limits')

foreach name, suite : suites
  program = executable(
    name,
    suite['sources'],
    c_args: suite.get('c_args', []),
    dependencies: [suite_dep, suite.get('dependencies', [])],
  )
  foreach run : suite.get('runs', [''])
    env = device_runs.get(run, {}) + suite.get('env', {})
    if run == 'oclgrind'
      env += {'OCLGRIND_LOG': meson.current_build_dir() / name + '.oclgrind.log'}
    endif
    test(
      run == '' ? name : name + '-' + run,
      program,
      suite: [name.split('-')[0], run == '' ? [] : run, suite.get('suite', [])],
      env: env,
      depends: [suite.get('depends', []), run == '' ? [] : [plugins, compile_only_plugin, level_zero_driver], run == 'fpga' ? fpga_stand_ins : []],
      priority: run == 'spirv' ? -1 : 0, # by then, the run 'level-zero' has filled the runtime's cache
      timeout: suite.get('timeout', run == '' ? 120 : 600),
    )
  endforeach
endforeach
