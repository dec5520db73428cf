isl_dep = dependency('isl')
