# Plugins are all built in this one directory, and installed beside the library under this name.
plugin_folder = 'tornado-plugins' # as in core/devices/backend_discover.c
hwloc = dependency('hwloc', version: '>=2.5')

plugin_common_dep = declare_dependency(
  link_with: static_library(
    'plugin_common',
    files('common/kernel_list.c', 'common/support.c'),
    dependencies: support_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: support_dep,
)

# Tests compile CUDA C with this where there is no GPU.
ptx_compiler_dep = declare_dependency(
  link_with: static_library(
    'ptx_compiler',
    'ptx/compiler.c',
    'ptx/locate.c',
    dependencies: plugin_common_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: plugin_common_dep,
)

opencl_common = static_library(
  'opencl_common',
  files(
    'common/opencl/describe.c',
    'common/opencl/devices.c',
    'common/opencl/errors.c',
    'common/opencl/launches.c',
    'common/opencl/memory.c',
    'common/opencl/programs.c',
    'common/opencl/queues.c',
    'common/opencl/table.c',
  ),
  dependencies: plugin_common_dep,
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)
opencl_common_dep = declare_dependency(link_with: opencl_common, dependencies: plugin_common_dep)

level_zero_sources = files(
  'spirv/level_zero/devices.c',
  'spirv/level_zero/errors.c',
  'spirv/level_zero/events.c',
  'spirv/level_zero/programs.c',
  'spirv/level_zero/queues.c',
  'spirv/level_zero/table.c',
)
has_spirv_headers = true
foreach header : ['CL/cl.h', 'level_zero/ze_api.h', 'spirv/unified1/spirv.h']
  has_spirv_headers = has_spirv_headers and cc.has_header(header, required: get_option('spirv'))
endforeach

# Only XRT's headers, wherever Debian or AMD puts them: the library is opened at run time.
xrt_headers = dependency('', required: false)
foreach folder : get_option('xrt_include') != '' ? [get_option('xrt_include')] : ['/usr/include/xrt', '/opt/xilinx/xrt/include']
  candidate = declare_dependency(compile_args: ['-isystem', folder])
  if not xrt_headers.found() and cc.has_header('xrt/xrt_kernel.h', dependencies: candidate) and cc.has_header('uuid/uuid.h')
    xrt_headers = candidate
  endif
endforeach
expat = dependency('expat', required: get_option('fpga'))
fpga_wanted = get_option('fpga').require(xrt_headers.found() and expat.found(), error_message: 'it needs the XRT and UUID headers').allowed()
xclbin_sources = files('fpga/metadata.c', 'fpga/xclbin.c')

plugin_parts = {
  'ptx': {
    'wanted': get_option('ptx').allowed(),
    'needs': 'nothing',
    'sources': files(
      'ptx/calls.c',
      'ptx/devices.c',
      'ptx/graphs.c',
      'ptx/memory.c',
      'ptx/plugin.c',
      'ptx/power.c',
      'ptx/prebuilt.c',
      'ptx/programs.c',
      'ptx/queues.c',
    ),
    'dependencies': [ptx_compiler_dep],
  },
  'opencl': {
    'wanted': cc.has_header('CL/cl.h', required: get_option('opencl')),
    'needs': 'the OpenCL headers',
    'sources': files('opencl/entry.c'),
    'dependencies': [opencl_common_dep],
  },
  'spirv': {
    'wanted': has_spirv_headers,
    'needs': 'the Level Zero, OpenCL and SPIR-V headers',
    'sources': level_zero_sources + files('spirv/module.c', 'spirv/plugin.c'),
    'dependencies': [opencl_common_dep],
  },
  'fpga': {
    'wanted': fpga_wanted,
    'needs': 'Expat, and the XRT and UUID headers',
    'sources': xclbin_sources + files(
      'fpga/buffer.c',
      'fpga/launch.c',
      'fpga/plugin.c',
      'fpga/program.c',
      'fpga/settings.c',
      'fpga/vitis.c',
      'fpga/xrt_api.c',
    ),
    'dependencies': [plugin_common_dep, xrt_headers, expat],
  },
  'cpu': {
    'wanted': not get_option('cpu').disabled(),
    'needs': 'the option cpu',
    'sources': files('cpu/compiler.c', 'cpu/machine.c', 'cpu/plugin.c', 'cpu/pool.c'),
    'dependencies': [plugin_common_dep, hwloc, libm],
  },
}

# By name, and as a list for `depends:`.
plugin_by_name = {}
plugins = []
foreach name, parts : plugin_parts
  if parts['wanted']
    plugin = shared_module(
      name,
      parts['sources'],
      dependencies: parts['dependencies'],
      name_prefix: '',
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: get_option('libdir') / plugin_folder,
    )
    plugin_by_name += {name: plugin}
    plugins += plugin
  elif get_option(name).auto()
    message('The @0@ plugin is left out: it needs @1@.'.format(name, parts['needs']))
  endif
  summary(name, parts['wanted'], bool_yn: true, section: 'Plugins')
endforeach

# No plugin, but found in the same folder. It keeps its C++ library to itself, as drivers may bring a newer one.
spirv_tools = dependency('SPIRV-Tools', required: get_option('spirv'))
if spirv_tools.found()
  plugins += shared_module(
    'spirv-disassembler',
    '../core/report/disassembler.c',
    include_directories: includes,
    dependencies: [spirv_tools, cc.find_library('stdc++', static: true), libm],
    name_prefix: '',
    name_suffix: 'module',
    gnu_symbol_visibility: 'hidden',
    link_args: ['-Wl,--exclude-libs,ALL', '-Wl,--gc-sections'],
    install: true,
    install_dir: get_option('libdir') / plugin_folder,
  )
endif

# For tests and benchmarks only. They open NVIDIA's libraries at run time, as the plugin does.
cuda_headers = declare_dependency(compile_args: ['-isystem', get_option('nvidia_toolkit') / 'include'])
if not (cc.has_header('cuda.h', dependencies: cuda_headers) and cc.has_header('nvrtc.h', dependencies: cuda_headers))
  cuda_headers = dependency('', required: false)
endif
