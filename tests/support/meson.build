suite_dep = declare_dependency(
  link_with: static_library('suite', 'cache_dir.c', 'locales.c', 'suite.c', include_directories: includes, dependencies: check),
  include_directories: includes,
  dependencies: [check, libm],
)

ir_test_dep = declare_dependency(
  link_with: static_library('ir_test', 'ir_test.c', dependencies: [suite_dep, ir_dep]),
  dependencies: ir_dep,
)

interpreter_dep = declare_dependency(
  link_with: static_library('interpreter', 'interpreter.c', dependencies: [suite_dep, ir_dep]),
  dependencies: ir_dep,
)

devices_dep = declare_dependency(
  link_with: static_library('devices', 'devices.c', 'spirv_val.c', dependencies: [suite_dep, tornado_dep, plugin_common_dep]),
  dependencies: tornado_dep,
)

# For tests of tasks. Whole, so that its setups are linked.
differential_dep = declare_dependency(
  link_whole: static_library(
    'differential',
    files('arrays.c', 'differential.c'),
    dependencies: [suite_dep, ir_dep, devices_dep],
  ),
  # The direct call is the reference, so it takes no liberties.
  compile_args: '-ffp-contract=off',
  dependencies: [ir_dep, devices_dep],
)

compile_only_plugin = shared_module(
  'nvrtc',
  'compile_only.c',
  c_args: '-Wno-unused-parameter',
  dependencies: ptx_compiler_dep,
  name_prefix: '',
)

# The ways to run a suite on devices, as environments. One whose device is absent shows as a skip.
device_runs = {
  'cpu': {'TORNADO_TEST_DEVICES': 'cpu'},
  'ptx': {'TORNADO_TEST_DEVICES': 'ptx'},
  'nvrtc': {'TORNADO_TEST_DEVICES': 'nvrtc', 'TORNADO_PLUGIN_PATH': meson.current_build_dir()},
  'opencl': {'TORNADO_TEST_DEVICES': 'opencl', 'TORNADO_SCHEDULE': 'gpu'},
  'opencl-own': {'TORNADO_TEST_DEVICES': 'opencl', 'TORNADO_SCHEDULE': '', 'TORNADO_TEST_STRIDE': '3'},
  'oclgrind': {
    'TORNADO_TEST_DEVICES': 'opencl',
    'TORNADO_SCHEDULE': 'gpu',
    'TORNADO_TEST_SMALL': '1',
    'OCL_ICD_VENDORS': get_option('oclgrind_icd'),
    'OCLGRIND_DATA_RACES': '1',
  },
}
device_runs += spirv_runs
