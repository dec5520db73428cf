subdir('ir')
subdir('front')

# Each folder adds its files to the run-time compiler.
jit_sources = []
subdir('normalise')
subdir('analysis')
subdir('schedule')
subdir('emit')
subdir('driver')
subdir('reference')

jit_library = static_library(
  'jit',
  jit_sources,
  dependencies: [ir_dep, isl_dep, spirv_headers, threads],
  gnu_symbol_visibility: 'hidden',
)
jit_dep = declare_dependency(link_with: jit_library, dependencies: ir_dep)
