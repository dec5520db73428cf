# OpenBLAS computes the references, besides being a peer. NVIDIA's libraries are opened at run time.
openblas = dependency('openblas', required: get_option('bench'), include_type: 'system')
if not openblas.found()
  message('The benchmark is left out: it is disabled, or OpenBLAS is missing.')
  subdir_done()
endif

workloads = files(
  'workloads/matmul.c',
  'workloads/matmul_bt.c',
  'workloads/matmul_tiled.c',
  'workloads/saxpy.c',
  'workloads/spmv.c',
  'workloads/sum.c',
)

tornado_bench = executable(
  'tornado-bench',
  files('cpu_peers.c', 'gpu_peers.c', 'main.c', 'product.c', 'report.c', 'tornado.c', 'trial.c'),
  tornado_gen.process(workloads),
  c_args: '-DNVIDIA_TOOLKIT="@0@"'.format(get_option('nvidia_toolkit')),
  dependencies: [tornado_dep, ptx_compiler_dep, openblas, libm],
)

# Only that it runs, and that every contender's result is right.
test(
  'bench',
  tornado_bench,
  args: ['--seconds', '0', 'matmul', '37', 'matmul_bt', '5x70x33', 'matmul_tiled', '32', 'saxpy', '99', 'spmv', '50x3', 'sum', '99'],
  depends: plugins,
  timeout: 120,
)

reconfigure = executable('tornado-bench-reconfigure', tornado_gen.process('reconfigure.c'), dependencies: [tornado_dep, libm])
test('bench-reconfigure', reconfigure, args: '8', depends: plugins, timeout: 120)
