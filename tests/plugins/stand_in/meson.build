# In a folder of its own, so that no other test finds it in place of the real driver.
cuda_stand_in_dep = declare_dependency(
  link_with: shared_library(
    'cuda',
    'cuda.c',
    soversion: 1,
    c_args: '-Wno-unused-parameter',
    include_directories: includes,
    dependencies: cuda_headers,
  ),
  dependencies: cuda_headers,
)
