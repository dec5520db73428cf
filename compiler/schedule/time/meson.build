jit_sources += files(
  'loop.c',
  'period.c',
  'planes.c',
  'reach.c',
  'sides.c',
)
