# The test driver, and the ways to run on the spirv back end: entries of `device_runs`, and the environments
# that make a default device of either half.
level_zero_driver = []
spirv_runs = {}
spirv_defaults = {}

opencl_loader = dependency('OpenCL', required: false)
if 'spirv' not in plugin_by_name or not opencl_loader.found()
  message('The spirv plugin is not tested: it is left out, or there is no libOpenCL to link.')
  subdir_done()
endif

level_zero_driver = shared_module(
  'ze_test',
  files('devices.c', 'empty_tables.c', 'lists.c', 'memory.c', 'modules.c', 'objects.c'),
  c_args: '-Wno-unused-parameter',
  # The loader exports the same names.
  link_args: '-Wl,-Bsymbolic',
  include_directories: includes,
  dependencies: [opencl_loader, threads],
)

spirv_env = {}
if get_option('spirv_runtime') != ''
  spirv_env += {'OCL_ICD_VENDORS': get_option('spirv_runtime') / 'etc/OpenCL/vendors'}
endif
level_zero_env = spirv_env + {
  'ZE_ENABLE_ALT_DRIVERS': level_zero_driver.full_path(),
  'ZE_ENABLE_VALIDATION_LAYER': '1',
  'ZE_ENABLE_PARAMETER_VALIDATION': '1',
}

# Alike, so that the second finds its kernels in the runtime's cache.
small_gpu = {'TORNADO_SCHEDULE': 'gpu', 'TORNADO_TEST_SMALL': '1'}
spirv_runs = {
  'level-zero': level_zero_env + small_gpu + {'TORNADO_TEST_DEVICES': 'spirv:0', 'TEST_DRIVER_FREES_ALL': '1'},
  'spirv': spirv_env + small_gpu + {'TORNADO_TEST_DEVICES': 'spirv'},
}
spirv_defaults = {'level-zero': level_zero_env + {'TORNADO_DEVICE': 'spirv'}, 'spirv': spirv_env}
