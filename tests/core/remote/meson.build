# Alone in its folder, which tests put on TORNADO_PLUGIN_PATH.
remote_plugin = shared_module(
  'remote',
  files('../../../core/replay/kept_launch.c', '../../../core/base/util.c', 'plugin.c', 'recordings.c'),
  name_prefix: '',
  c_args: '-DCPU_PLUGIN="@0@"'.format(plugin_by_name['cpu'].full_path()),
  include_directories: includes,
  dependencies: [libdl, threads],
)
remote_folder = meson.current_build_dir()
