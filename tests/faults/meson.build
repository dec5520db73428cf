if 'cpu' not in plugin_by_name
  subdir_done()
endif

soak = executable('faults-soak', '../core/on_device.c', 'soak.c', 'usage.c', dependencies: [fixture_dep, devices_dep])
drivers = executable('faults-drivers', 'drivers.c', dependencies: fixture_dep)
# The sanitizers, and PoCL, take too long over all of a soak.
short = {'TORNADO_TEST_SMALL': '1'}
foreach device, length : {'cpu': {}, 'remote': {}, 'opencl:0': short, 'ptx': {}}
  env = {'TORNADO_DEVICE': device, 'TORNADO_PLUGIN_PATH': remote_folder}
  name = device.replace(':', '-')
  test(
    'faults-soak-' + name,
    soak,
    suite: ['faults', 'plain'],
    env: env + (get_option('b_sanitize') == 'none' ? length : short),
    depends: [plugins, remote_plugin],
    is_parallel: device != 'ptx', # others' work on the GPU would count
    timeout: 600,
  )
  if device != 'remote'
    test('faults-drivers-' + name, drivers, suite: 'faults', env: env, depends: plugins, timeout: 120)
  endif
endforeach

# TSan's threads can't be started through a hook.
if get_option('b_sanitize') == 'thread' or not cc.has_function('_dl_find_object')
  message('Faults are not injected: that needs glibc 2.35, and no TSan.')
  subdir_done()
endif

# Alone in its folder, which is put on TORNADO_PLUGIN_PATH. The test program has what it asks.
flaky_plugin = shared_module(
  'flaky',
  files('../../support/plugin_table.c', 'flaky.c'),
  name_prefix: '',
  include_directories: includes,
  dependencies: libdl,
)
flaky_paths = [
  '-DBLEND_KERNEL="@0@"'.format(meson.current_source_dir() / 'blend.cl'),
  '-DFLAKY_FOLDER="@0@"'.format(meson.current_build_dir()),
  '-DREMOTE_PLUGIN="@0@"'.format(remote_plugin.full_path()),
]
faults_dep = declare_dependency(
  link_whole: static_library('fault', 'fault.c', include_directories: includes),
  compile_args: flaky_paths,
  link_args: '-rdynamic',
  dependencies: [suite_dep, tornado_dep, libdl, threads],
)

suites += {
  'faults-recovery': {'sources': files('recovery.c'), 'dependencies': [faults_dep, fixture_dep], 'depends': [plugins, remote_plugin, flaky_plugin]},
}

sweep = executable(
  'faults-sweep',
  files('attempt.c', 'hooks.c', 'scenarios.c', 'sweep.c'),
  tornado_gen.process('tasks.c'),
  dependencies: [faults_dep, isl_dep.partial_dependency(compile_args: true, includes: true)],
  c_args: '-O2', # the hooks must end in tail calls, as the leak check knows the loader's allocations by their caller
)
# Trials would try every device that is present.
no_drivers = {'OCL_ICD_VENDORS': '/nonexistent', 'CUDA_VISIBLE_DEVICES': ''}
# Cold sweeps take longer, and are left to the build that also sees their leaks.
warm_sweeps = {'TORNADO_TEST_FAULTS': 'calls,allocations'}
sweep_runs = {
  'remote': no_drivers + (get_option('b_sanitize') == 'none' ? warm_sweeps : {}),
  'cpu': no_drivers + warm_sweeps + {'TORNADO_TEST_SCENARIOS': 'run,foreign,batches,devices'},
  'opencl': warm_sweeps + {'TORNADO_TEST_SCENARIOS': 'foreign,profiler', 'TORNADO_TEST_FAULT_STRIDE': '53'},
  'ptx': warm_sweeps + {'TORNADO_TEST_SCENARIOS': 'batches,replay,profiler'},
}
foreach name, plugin : plugin_by_name + {'remote': remote_plugin}
  if name in sweep_runs
    test(
      'faults-sweep-' + name,
      sweep,
      suite: 'faults',
      env: sweep_runs[name] + {'FLAKY_PLUGIN': plugin.full_path()},
      depends: [plugins, remote_plugin, flaky_plugin],
      timeout: 900,
    )
  endif
endforeach
