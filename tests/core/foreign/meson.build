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
# A copy, as the build directory alone may be taken to a machine with a GPU.
cuda_kernels = import('fs').copyfile('kernels.cu')
kernel_paths = {
  'HOST_KERNELS': host_kernels.full_path(),
  'SPIRV_KERNELS': spirv_kernels.full_path(),
  'CUDA_KERNELS': cuda_kernels.full_path(),
}
# Made now, as an nvcc that refuses the host's compiler must not fail the build.
nvcc = find_program(get_option('nvidia_toolkit') / 'bin/nvcc', required: false)
fatbin = meson.current_build_dir() / 'kernels.fatbin'
if nvcc.found() and run_command(nvcc, '--fatbin', files('kernels.cu'), '-o', fatbin, check: false).returncode() == 0
  kernel_paths += {'FATBIN_KERNELS': fatbin}
endif
kernel_macros = []
foreach name, path : kernel_paths
  kernel_macros += f'-D@name@="@path@"'
endforeach

program = executable(
  'core-foreign',
  files('../on_device.c', 'kernels.c', 'library.c', 'mistakes.c', 'prebuilt.c', 'stand_ins.c'),
  tornado_gen.process('checked.c'),
  c_args: kernel_macros,
  dependencies: [fixture_dep, ptx_compiler_dep],
)
foreach device : ['cpu', 'remote', 'opencl:0', 'spirv', 'level-zero', 'ptx']
  test(
    'core-foreign-' + device.replace(':', '-'),
    program,
    suite: 'core',
    env: {'TORNADO_DEVICE': device, 'TORNADO_PLUGIN_PATH': remote_folder} + spirv_defaults.get(device, {}),
    depends: [plugins, remote_plugin, host_kernels, spirv_kernels, cuda_kernels, level_zero_driver],
    timeout: 300,
  )
endforeach
