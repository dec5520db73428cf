project(
  'tornado',
  'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: [
    'c_std=gnu11',
    'warning_level=2',
    'werror=false', # even inside a project that has it
    'buildtype=debugoptimized',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DTORNADO_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wundef',
    '-Wwrite-strings',
  ),
  language: 'c',
)

# Internal headers are included by their path from the root: "compiler/ir/ir.h".
includes = include_directories('.', 'include')
libm = cc.find_library('m')
threads = dependency('threads')

# The installed files find each other by relative paths, so that an installation can be moved.
prefix_dir = get_option('prefix')
relative_path = ['realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to']
is_system_installation = prefix_dir == '/usr' # where the loader needs no rpath

subdir('include')
subdir('support')
subdir('compiler')
subdir('plugins')
subdir('core')
subdir('tools')
subdir('packaging')
if not meson.is_subproject()
  subdir('tests')
  subdir('examples')
  subdir('tests/examples')
  subdir('bench')
endif
