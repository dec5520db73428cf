emit_runner_dep = declare_dependency(
  link_with: static_library(
    'emit_runner',
    'runner.c',
    dependencies: [suite_dep, jit_dep, spirv_headers, ir_test_dep, rig_dep, ptx_compiler_dep],
  ),
  dependencies: [jit_dep, ir_test_dep, devices_dep, rig_dep, ptx_compiler_dep],
)

emit_suite = {'dependencies': emit_runner_dep, 'depends': plugins}
suites += {
  'emit-kernels': emit_suite + {'sources': files('kernels.c'), 'runs': ['cpu', 'opencl', 'oclgrind', 'ptx'] + spirv_runs.keys()},
  'emit-operations': emit_suite + {'sources': files('operations.c'), 'runs': 'spirv' in spirv_runs ? ['', 'spirv'] : [''], 'timeout': 600},
  'emit-source': emit_suite + {'sources': files('source.c'), 'env': {'TORNADO_TEST_DEVICES': 'cpu'}},
}
if spirv_tools.found()
  suites += {
    'emit-spirv': emit_suite + {
      'sources': files('spirv.c', '../../core/report/listing.c'),
      'c_args': '-DPLUGIN_FOLDER="@0@"'.format(meson.project_build_root() / 'plugins'),
      'env': {'TORNADO_TEST_DEVICES': 'cpu'},
    },
  }
endif
