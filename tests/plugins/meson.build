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
  'plugins-conformance': {'sources': files('conformance.c'), 'dependencies': rig_dep, 'depends': plugins},
  'plugins-nvrtc': {'sources': files('nvrtc.c'), 'dependencies': [rig_dep, ptx_compiler_dep]},
}

if 'cpu' in plugin_by_name
  suites += {
    'plugins-cpu': {'sources': files('cpu.c'), 'dependencies': rig_dep, 'depends': plugins},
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
  }
else
  message('The ptx plugin is not compared with cuda.h and nvrtc.h: it is left out, or they are missing.')
endif
