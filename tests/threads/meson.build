# The suite 'threads' is what runs under TSan, so it has no vendor's driver: TSan can't see their locks.
if 'cpu' not in plugin_by_name
  subdir_done()
endif

guest = shared_module('guest', tornado_gen.process('guest.c'), dependencies: tornado_dep)
guest_path = '-DGUEST="@0@"'.format(guest.full_path())
helpers_dep = declare_dependency(
  link_whole: static_library('thread_helpers', 'helpers.c', dependencies: fixture_dep),
  dependencies: fixture_dep,
)

# The default devices of the runs in the suite 'threads', and of those in the suite 'hosts'.
drivers = ['opencl:0', 'ptx']
thread_suites = {
  'own_plans': {'threads': ['cpu', 'remote'], 'hosts': drivers + ['opencl:1', 'level-zero']},
  'sharing': {'threads': ['cpu'], 'hosts': ['ptx']},
  'forks': {'threads': ['remote'], 'hosts': drivers + ['cpu'], 'env': {'REMOTE_STAYS_WITH_PARENT': '1', 'REMOTE_REPLAYS': '1'}},
  'exits': {'threads': ['cpu'], 'hosts': drivers},
  'loading': {'threads': ['cpu'], 'dependencies': [suite_dep, libdl, threads]},
  'hosts': {'hosts': drivers + ['cpu']},
}
openmp = dependency('openmp', required: false)
if openmp.found()
  thread_suites += {'openmp': {'hosts': ['cpu', 'ptx'], 'env': {'OMP_PROC_BIND': 'true'}, 'dependencies': [helpers_dep, openmp]}}
endif
if cuda_headers.found()
  thread_suites += {'cuda_host': {'hosts': ['ptx'], 'dependencies': [helpers_dep, cuda_headers]}}
endif

foreach file, parts : thread_suites
  name = 'threads-' + file.replace('_', '-')
  program = executable(name, file + '.c', c_args: guest_path, dependencies: parts.get('dependencies', helpers_dep))
  foreach suite, needs : {'threads': [plugin_by_name['cpu']], 'hosts': [plugins, level_zero_driver]}
    foreach device : parts.get(suite, [])
      test(
        name + '-' + device.replace(':', '-'),
        program,
        suite: suite,
        env: {'TORNADO_DEVICE': device, 'TORNADO_PLUGIN_PATH': remote_folder}
        + spirv_defaults.get(device, {})
        + parts.get('env', {}),
        depends: [needs, remote_plugin, guest],
        timeout: 300,
      )
    endforeach
  endforeach
endforeach
