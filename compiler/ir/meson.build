ir_library = static_library(
  'ir',
  'arena.c',
  'expr.c',
  'fold.c',
  'simplify.c',
  'stmt.c',
  'type.c',
  'walk.c',
  include_directories: includes,
  dependencies: libm,
  gnu_symbol_visibility: 'hidden',
)
ir_dep = declare_dependency(link_with: ir_library, include_directories: includes, dependencies: libm)
