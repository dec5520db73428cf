isl_dep = dependency('isl')
jit_sources += files(
  'analysis.c',
  'bins.c',
  'bounds.c',
  'dependence.c',
  'isl_to_ir.c',
  'model.c',
  'overwrite.c',
  'parallel.c',
  'polynomial.c',
  'precondition.c',
  'range.c',
  'reduction.c',
  'rows.c',
  'scope.c',
  'solver.c',
  'update.c',
)
