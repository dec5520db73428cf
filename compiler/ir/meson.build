ir_library = static_library(
  'ir',
  'arena.c',
  'bytecode.c',
  'expr.c',
  'fold.c',
  'print.c',
  'simplify.c',
  'stmt.c',
  'text.c',
  'type.c',
  'verify.c',
  'walk.c',
  include_directories: includes,
  dependencies: libm,
  gnu_symbol_visibility: 'hidden',
)
ir_dep = declare_dependency(link_with: ir_library, include_directories: includes, dependencies: libm)
