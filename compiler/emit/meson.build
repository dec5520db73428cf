emit_sources = files(
  'collective.c',
  'dialect.c',
  'emit.c',
  'expr.c',
  'hls.c',
  'host_vector.c',
  'kernel.c',
  'lower.c',
  'memory.c',
  'nvidia.c',
  'prelude.c',
  'spirv/expr.c',
  'spirv/kernel.c',
  'spirv/memory.c',
  'spirv/module.c',
  'spirv/stmt.c',
  'stmt.c',
  'vector.c',
  'view.c',
)
spirv_headers = dependency('SPIRV-Headers', include_type: 'system')
jit_sources += emit_sources
