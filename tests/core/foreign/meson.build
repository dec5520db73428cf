spirv_as = find_program('spirv-as', required: false)
if not spirv_as.found()
  message('Prebuilt and library tasks are not tested: that needs spirv-as.')
  subdir_done()
endif

host_kernels = shared_module('host_kernels', 'host_kernels.c', include_directories: includes)
spirv_kernels = custom_target(
  input: 'kernels.spvasm',
  output: 'kernels.spv',
  command: [spirv_as, '--target-env', 'spv1.0', '@INPUT@', '-o', '@OUTPUT@'],
)
program = executable(
  'core-foreign',
  files('../on_device.c', 'kernels.c', 'library.c', 'mistakes.c', 'prebuilt.c', 'stand_ins.c'),
  c_args: [
    '-DHOST_KERNELS="@0@"'.format(host_kernels.full_path()),
    '-DSPIRV_KERNELS="@0@"'.format(spirv_kernels.full_path()),
  ],
  dependencies: [fixture_dep, ptx_compiler_dep],
)
foreach device : ['cpu', 'remote', 'opencl:0', 'spirv', 'level-zero', 'ptx']
  test(
    'core-foreign-' + device.replace(':', '-'),
    program,
    suite: 'core',
    env: {'TORNADO_DEVICE': device, 'TORNADO_PLUGIN_PATH': remote_folder} + spirv_defaults.get(device, {}),
    depends: [plugins, remote_plugin, host_kernels, spirv_kernels, level_zero_driver],
    timeout: 300,
  )
endforeach
