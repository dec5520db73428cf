# In a folder of their own, so that no other test finds them in place of the real driver.
cuda_stand_in = shared_library(
  'cuda',
  'cuda.c',
  soversion: 1,
  c_args: '-Wno-unused-parameter',
  include_directories: includes,
  dependencies: cuda_headers,
)
nvml_stand_in = shared_library('nvidia-ml', 'nvml.c', soversion: 1, include_directories: includes)
cuda_stand_in_dep = declare_dependency(link_with: [cuda_stand_in, nvml_stand_in], dependencies: cuda_headers)
