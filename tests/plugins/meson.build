rig_dep = declare_dependency(
  link_with: static_library(
    'rig',
    files('folder.c', 'rig.c'),
    dependencies: [suite_dep, tornado_dep, plugin_common_dep],
  ),
  dependencies: [tornado_dep, plugin_common_dep],
)
mock_plugin = shared_module('mock', 'mock.c', name_prefix: '', include_directories: includes, dependencies: libdl)

suites += {
  'plugins-abi': {'sources': files('abi.c')},
  'plugins-log': {'sources': files('log.c'), 'dependencies': plugin_common_dep},
  'plugins-nvidia': {'sources': files('nvidia.c'), 'dependencies': rig_dep, 'depends': plugins},
  'plugins-nvrtc': {'sources': files('nvrtc.c'), 'dependencies': [rig_dep, ptx_compiler_dep]},
}

# A plugin with no device here is a skip.
foreach name, plugin : plugin_by_name
  foreach run, env : name == 'spirv' ? spirv_runs : {name: {}}
    test(
      'conformance-' + run,
      tornado_conformance,
      args: [plugin, run == 'level-zero' ? ['--device', '0'] : []],
      env: env,
      suite: 'plugins',
      depends: level_zero_driver,
      timeout: 300,
    )
  endforeach
endforeach

# The one check of ptx's compiler that a machine with no GPU would otherwise miss.
test(
  'conformance-nvrtc',
  tornado_conformance,
  args: [compile_only_plugin, '--check', 'reads_only_as_much_source_as_an_older_library_has'],
  suite: 'plugins',
)

template_object = static_library(
  'template',
  '../../examples/plugin/template.c',
  c_args: '-Dtornado_plugin_entry=template_entry',
  include_directories: includes,
)
faulty_plugin = shared_module(
  'faulty',
  'faulty.c',
  name_prefix: '',
  include_directories: includes,
  link_with: template_object,
  dependencies: libdl,
)
suites += {
  'plugins-conformance-tool': {
    'sources': files('conformance_tool.c'),
    'dependencies': rig_dep,
    'depends': [tornado_conformance, faulty_plugin],
  },
}

if spirv_runs.keys().length() > 0
  suites += {
    'plugins-driver': {
      'sources': level_zero_sources + files('../../tools/tornado-conformance/kernels_spirv.c', 'level_zero.c'),
      'dependencies': rig_dep,
      'depends': tornado_devices,
      'runs': ['level-zero'],
    },
    'plugins-rules': {
      'sources': files('level_zero_rules.c'),
      'dependencies': [rig_dep, cc.find_library('ze_loader')],
      'runs': ['level-zero'],
    },
    'plugins-spirv': {
      'sources': files(
        '../../plugins/spirv/module.c',
        '../../plugins/spirv/plugin.c',
        '../../tools/tornado-conformance/kernels_spirv.c',
        'spirv.c',
      ),
      'dependencies': [rig_dep, devices_dep],
    },
  }
endif

if 'opencl' in plugin_by_name and cc.has_header('CL/cl_layer.h')
  opencl_layer = shared_module(
    'opencl_layer',
    'opencl_layer.c',
    name_prefix: '',
    name_suffix: 'layer',
    include_directories: includes,
  )
  suites += {
    'plugins-opencl': {
      'sources': tornado_gen.process('opencl.c'),
      'dependencies': rig_dep,
      'depends': [opencl_layer, plugins],
    },
  }
endif

if 'cpu' in plugin_by_name
  suites += {
    'plugins-cpu': {'sources': files('cpu.c'), 'dependencies': rig_dep, 'depends': plugin_by_name['cpu'], 'suite': 'threads'},
    'plugins-discovery': {
      'sources': files('discovery.c'),
      'dependencies': rig_dep,
      'depends': [mock_plugin, plugins],
    },
    'plugins-devices-tool': {
      'sources': files('devices_tool.c'),
      'dependencies': [rig_dep, jansson],
      'depends': [tornado_devices, plugins],
    },
  }
endif

if 'ptx' in plugin_by_name and cuda_headers.found()
  subdir('stand_in')
  suites += {
    'plugins-ptx': {'sources': files('ptx.c'), 'dependencies': [rig_dep, cuda_stand_in_dep], 'depends': plugins},
    'plugins-start-up': {
      'sources': tornado_gen.process('start_up.c'),
      'dependencies': [rig_dep, cuda_stand_in_dep],
      'depends': plugins,
    },
  }
else
  message('The ptx plugin is not compared with cuda.h and nvrtc.h: it is left out, or they are missing.')
endif
