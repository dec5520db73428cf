# What the library, the plugins and the tools share. It uses none of them.
libdl = cc.find_library('dl', required: false)
support_dep = declare_dependency(
  link_with: static_library(
    'support',
    files('basics.c', 'elf.c', 'identity.c', 'log.c', 'object.c', 'plugin_table.c', 'process.c', 'trust.c', 'words.c'),
    include_directories: includes,
    implicit_include_directories: false, # our elf.h would hide the system's
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: includes,
  dependencies: [libdl, threads],
)
