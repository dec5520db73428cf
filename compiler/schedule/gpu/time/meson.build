jit_sources += files(
  'core.c',
  'frame.c',
  'inner.c',
  'passes.c',
  'windows.c',
)
