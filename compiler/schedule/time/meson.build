jit_sources += files(
  'bands.c',
  'core.c',
  'frame.c',
  'inner.c',
  'passes.c',
  'period.c',
  'planes.c',
  'reach.c',
  'sides.c',
  'tiles.c',
  'windows.c',
)
