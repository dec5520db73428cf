suites += {'core-balance': {'sources': files('../../core/parts/balance.c', 'balance.c')}}
suites += {'core-spans': {'sources': files('../../core/base/error.c', '../../core/arrays/spans.c', '../../core/base/util.c', 'spans.c')}}
suites += {
  'core-disk-store': {
    'sources': files(
      '../../core/cache/disk_store.c',
      '../../core/base/environment.c',
      '../../core/base/error.c',
      '../../core/base/size.c',
      '../../core/base/util.c',
      'disk_store.c',
    ),
    'dependencies': [xxhash, support_dep],
  },
}

if 'cpu' not in plugin_by_name
  message('The runtime is not tested: that needs the cpu plugin.')
  subdir_done()
endif

subdir('remote')
suites += {
  'core-placement': {
    'sources': files('../../core/devices/numa.c', '../../core/devices/placement.c', 'placement.c'),
    'dependencies': [tornado_dep, hwloc],
    'env': {'TORNADO_PLUGIN_PATH': remote_folder, 'HWLOC_XMLFILE': meson.current_source_dir() / 'two_sockets.xml'},
    'depends': [plugins, remote_plugin],
  },
}
fixture_dep = declare_dependency(
  link_with: static_library(
    'core_fixture',
    'fixture.c',
    'output.c',
    tornado_gen.process('tasks.c'),
    c_args: '-DREMOTE_PLUGIN="@0@"'.format(remote_plugin.full_path()),
    dependencies: [suite_dep, tornado_dep, libdl],
  ),
  dependencies: [suite_dep, tornado_dep, libdl, threads],
)
subdir('foreign')
suites += {
  'core-program-store': {'sources': files('program_store.c'), 'dependencies': [fixture_dep, rig_dep], 'depends': plugins},
}
task_module = shared_module('task_module', tornado_gen.process('task_module.c'), dependencies: tornado_dep)
launched = executable('launched', tornado_gen.process('launched.c'), dependencies: tornado_dep)
built_paths = []
foreach name, target : {'TASK_MODULE': task_module, 'LAUNCHER': launcher, 'LAUNCHED': launched}
  built_paths += '-D@0@="@1@"'.format(name, target.full_path())
endforeach

# Each program runs once for each of these default devices. A device that is missing is a skip.
every_device = ['cpu', 'remote', 'opencl:0', 'opencl:1', 'ptx', 'level-zero']
core_suites = {
  'arrays': [['arrays.c'], ['cpu']],
  'autotune': [['on_remote.c', 'autotune.c'], ['remote']],
  'batches': [['on_device.c', tornado_gen.process('batches.c')], ['cpu', 'remote', 'opencl:0', 'ptx']],
  'check': [['on_device.c', tornado_gen.process('check.c')], ['cpu', 'remote', 'ptx']],
  'choice': [['on_remote.c', 'choice.c'], ['remote']],
  'concurrency': [['on_remote.c', 'concurrency.c'], ['remote']],
  'fusion': [['on_device.c', 'fusion.c'], ['cpu', 'remote', 'ptx']],
  'launcher': [['on_device.c', 'launcher.c'], ['remote']],
  'overlap': [['on_device.c', tornado_gen.process('overlap.c')], ['remote', 'ptx']],
  'pinning': [['on_remote.c', 'pinning.c'], ['remote']],
  'plans': [['on_device.c', 'graphs.c', 'pointers.c', 'transfers.c', 'regions.c', 'operations.c', 'errors.c'], every_device],
  'printing': [['on_device.c', tornado_gen.process('printing.c')], ['remote']],
  'profiler': [['on_device.c', 'profiler.c'], ['cpu', 'remote', 'opencl:0', 'ptx', 'level-zero']],
  'records': [['on_device.c', 'records.c'], ['remote']],
  'replay': [['on_device.c', tornado_gen.process('replay.c')], ['remote', 'ptx']],
  'resources': [['on_remote.c', 'resources.c'], ['remote']],
  'splits': [['on_device.c', tornado_gen.process('splits.c')], ['cpu', 'remote', 'opencl:0', 'ptx']],
}
suite_settings = {
  'overlap': {'REMOTE_COPY_BYTES': '16'},
  'pinning': {'REMOTE_COPY_BYTES': '16', 'TORNADO_PIN_LIMIT': '1MiB'},
}
# The sanitizers bring their own allocator.
if get_option('b_sanitize') == 'none'
  core_suites += {'allocations': [['on_device.c', 'allocations.c'], ['cpu']]}
endif

# These start threads, and are in the suite 'threads' where they need no vendor's driver.
threaded_suites = ['autotune', 'choice', 'concurrency', 'pinning', 'resources', 'splits']

foreach name, parts : core_suites
  program = executable(
    'core-' + name,
    parts[0],
    c_args: built_paths,
    dependencies: [fixture_dep, jansson],
  )
  foreach device : parts[1]
    is_threaded = name in threaded_suites and device in ['cpu', 'remote']
    test(
      'core-@0@-@1@'.format(name, device.replace(':', '-')),
      program,
      suite: ['core', is_threaded ? 'threads' : [], name == 'allocations' ? 'plain' : []],
      env: {'TORNADO_DEVICE': device, 'TORNADO_PLUGIN_PATH': remote_folder}
      + spirv_defaults.get(device, {})
      + suite_settings.get(name, {}),
      depends: [remote_plugin, is_threaded ? plugin_by_name['cpu'] : [plugins, task_module, launcher, launched, tornado_devices, level_zero_driver]],
      timeout: 300,
    )
  endforeach
endforeach

dot = find_program('dot', required: false)
if dot.found()
  suites += {
    'core-picture': {
      'sources': files('on_device.c', 'picture.c'),
      'c_args': [built_paths, '-DDOT="@0@"'.format(dot.full_path())],
      'dependencies': [fixture_dep, rig_dep],
      'env': {'TORNADO_DEVICE': 'remote', 'TORNADO_PLUGIN_PATH': remote_folder},
      'depends': [plugins, remote_plugin, launcher, launched],
    },
  }
else
  message('Pictures of plans are not tested: that needs Graphviz.')
endif

# Over the test back end, and over all real devices that are present, of which PoCL gives two.
random_graphs = executable('core-random-graphs', 'random_graphs.c', dependencies: [fixture_dep, devices_dep])
foreach name, env : {
  'remote': {'TORNADO_TEST_DEVICES': 'remote,cpu', 'REMOTE_REPLAYS': '1', 'TORNADO_PLUGIN_PATH': remote_folder},
  'overlap': {'TORNADO_TEST_DEVICES': 'remote,cpu', 'TORNADO_PLUGIN_PATH': remote_folder, 'REMOTE_REPLAYS': '1', 'REMOTE_COPY_BYTES': '1', 'TORNADO_TEST_SEEDS': '100'},
  'present': {'POCL_DEVICES': 'pthread pthread'},
}
  test('core-random-graphs-' + name, random_graphs, suite: 'core', env: env, depends: [plugins, remote_plugin], timeout: 600)
endforeach

random_chains = executable('core-random-chains', tornado_gen.process('random_chains.c'), dependencies: [fixture_dep, devices_dep])
foreach run : ['cpu', 'ptx']
  test('core-random-chains-' + run, random_chains, suite: 'core', env: device_runs[run], depends: plugins, timeout: 600)
endforeach
