# The library's insides, of which each target takes what it uses.
core_inside_dep = declare_dependency(
  link_with: static_library('core_inside', objects: libtornado.extract_all_objects(recursive: false)),
  dependencies: core_dependencies,
)
fuzz_dep = declare_dependency(
  link_whole: static_library(
    'fuzz_support',
    'target.c',
    c_args: '-DMOCK_PLUGIN="@0@"'.format(mock_plugin.full_path()),
    dependencies: plugin_common_dep,
  ),
  dependencies: plugin_common_dep,
)
source_form_dep = declare_dependency(
  link_with: static_library(
    'source_form',
    'source_form.c',
    objects: jit_library.extract_objects(normalise_sources),
    dependencies: ir_dep,
  ),
  dependencies: ir_dep,
)

fuzz_targets = {
  'bytecode': {'sources': files('bytecode.c'), 'dependencies': source_form_dep},
  'cache': {'sources': files('cache.c')},
  'config': {'sources': [tornado_gen.process('config.c'), files('../../plugins/fpga/settings.c')]},
  'device': {'sources': files('device.c')},
  'front': {'sources': files('front.c'), 'dependencies': [front_dep, source_form_dep]},
  'prebuilt': {'sources': files('../../plugins/ptx/prebuilt.c', '../../plugins/spirv/module.c', 'prebuilt.c')},
  'size': {'sources': files('size.c')},
}
if fpga_wanted
  fuzz_targets += {'xclbin': {'sources': [xclbin_sources, files('xclbin.c')], 'dependencies': [xrt_headers, expat]}}
endif

foreach name, parts : fuzz_targets
  needs = parts.get('dependencies', core_inside_dep)
  target = static_library('target_' + name, parts['sources'], include_directories: includes, dependencies: needs)
  target_dep = declare_dependency(link_whole: target, dependencies: [needs, fuzz_dep])
  suites += {
    'fuzz-' + name: {
      'sources': files('replay.c'),
      'c_args': '-DINPUTS="@0@"'.format(meson.current_source_dir() / 'inputs' / name),
      'dependencies': target_dep,
      'depends': mock_plugin,
    },
  }
  # scripts/fuzz builds these, with clang.
  executable(name, link_args: '-fsanitize=fuzzer', link_depends: mock_plugin, dependencies: target_dep, build_by_default: false)
endforeach
