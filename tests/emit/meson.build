emit_runner_dep = declare_dependency(
  link_with: static_library(
    'emit_runner',
    emit_sources,
    'runner.c',
    dependencies: [suite_dep, ir_test_dep, rig_dep, ptx_compiler_dep],
  ),
  dependencies: [ir_test_dep, devices_dep, rig_dep, ptx_compiler_dep],
)

foreach name : ['kernels', 'operations', 'source']
  suites += {
    'emit-' + name: {'sources': files(name + '.c'), 'dependencies': emit_runner_dep, 'depends': plugins, 'timeout': 300},
  }
endforeach
