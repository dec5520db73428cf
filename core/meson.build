core_sources = files(
  'arguments.c',
  'array.c',
  'array_create.c',
  'async.c',
  'backend.c',
  'backend_discover.c',
  'batch.c',
  'budget.c',
  'capture.c',
  'checkpoint.c',
  'choice.c',
  'coherence.c',
  'crew.c',
  'device.c',
  'disk_store.c',
  'environment.c',
  'error.c',
  'execute.c',
  'foreign/bind.c',
  'foreign/callee.c',
  'foreign/file.c',
  'foreign/kernel.c',
  'foreign/launch.c',
  'foreign/precompiled.c',
  'foreign/spirv.c',
  'foreign/stand_in.c',
  'graph.c',
  'history.c',
  'host_store.c',
  'lane.c',
  'links.c',
  'memory.c',
  'placement.c',
  'plan.c',
  'pool.c',
  'program.c',
  'ready.c',
  'report/files.c',
  'report/journal.c',
  'report/listing.c',
  'report/options.c',
  'report/print.c',
  'report/profile.c',
  'report/report.c',
  'report/timeline.c',
  'resident.c',
  'result.c',
  'run.c',
  'scratch.c',
  'size.c',
  'spans.c',
  'step_bind.c',
  'step_direct.c',
  'step_run.c',
  'task.c',
  'task_devices.c',
  'task_settings.c',
  'trace.c',
  'trial.c',
  'undo.c',
  'util.c',
  'warm_up.c',
  'windows.c',
)
core_sources += jit_sources
jansson = dependency('jansson', version: '>=2.11')
xxhash = dependency('libxxhash', version: '>=0.8')
core_dependencies = [jansson, xxhash, threads, libm, libdl, ir_dep, isl_dep, spirv_headers, hwloc, cc.find_library('ltdl', has_headers: 'ltdl.h')]

# The library finds its plugins beside itself, in the build tree as in an installation.
run_command('ln', '-sfn', '../plugins', meson.current_build_dir() / plugin_folder, check: true)

libtornado = shared_library(
  'tornado',
  core_sources,
  include_directories: includes,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  # Threads that end run our destructors, so the library must stay mapped after a dlclose.
  link_args: ['-Wl,-z,nodelete', '-Wl,--exclude-libs,ALL'],
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
tornado_dep = declare_dependency(link_with: libtornado, include_directories: includes)

# Named by flags rather than by target, so that users need none of our private dependencies' .pc files.
import('pkgconfig').generate(
  name: 'tornado',
  description: 'Runs plain C loops on GPUs and CPU cores',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-ltornado'],
)
