emit_sources = files(
  'collective.c',
  'dialect.c',
  'expr.c',
  'kernel.c',
  'memory.c',
  'nvidia.c',
  'prelude.c',
  'stmt.c',
  'vector.c',
)
jit_sources += emit_sources
