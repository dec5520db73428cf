# OpenBLAS is a peer. NVIDIA's toolkit and PyTorch are looked for at run time.
openblas = dependency('openblas', required: get_option('bench'), include_type: 'system')
if not openblas.found()
  message('The benchmark is left out: it is disabled, or OpenBLAS is missing.')
  subdir_done()
endif

# In the order of the tables.
workloads = files(
  'workloads/saxpy.c',
  'workloads/sum.c',
  'workloads/matmul.c',
  'workloads/matvec.c',
  'workloads/transpose.c',
  'workloads/jacobi.c',
  'workloads/convolution.c',
  'workloads/softmax.c',
  'workloads/histogram.c',
  'workloads/nbody.c',
  'workloads/black_scholes.c',
  'workloads/dft.c',
  'workloads/mandelbrot.c',
  'workloads/monte_carlo.c',
  'workloads/blur.c',
  'workloads/matmul_double.c',
  'workloads/spmv.c',
  'workloads/matmul_ikj.c',
  'workloads/matmul_batched.c',
  'workloads/matvec_transposed.c',
  'workloads/stencil_3d.c',
  'workloads/layer_norm.c',
  'workloads/lu.c',
  'workloads/matmul_bt.c',
  'workloads/matmul_tiled.c',
  'workloads/jacobi_steps.c',
  'workloads/nearest_centre.c',
  'workloads/conv_layer.c',
  'workloads/median.c',
  'workloads/attention.c',
  'workloads/row_filter.c',
  'workloads/chain.c',
)

# These become part of the program. Their sources include an empty header that changes when they do.
embedded = custom_target(
  input: files('decoder/direct.cu', 'direct.cuh', 'torch_peer.py'),
  output: 'embedded.h',
  command: [find_program('touch'), '@OUTPUT@'],
)

tornado_bench = executable(
  'tornado-bench',
  files(
    'chart.c',
    'columns.c',
    'cpu_peers.c',
    'gpu_peers.c',
    'libraries.c',
    'main.c',
    'options.c',
    'problem.c',
    'product.c',
    'round.c',
    'summary.c',
    'support.c',
    'table.c',
    'torch.c',
    'tornado.c',
    'translate.c',
  ),
  embedded,
  tornado_gen.process(workloads),
  c_args: [
    '-DNVIDIA_TOOLKIT="@0@"'.format(get_option('nvidia_toolkit')),
    '-DBENCH_FOLDER="@0@"'.format(meson.current_source_dir()),
  ],
  dependencies: [tornado_dep, plugin_common_dep, openblas, libm],
)

# Only that every contender's result is right. OpenMP with -ffast-math has the same source as without.
test(
  'bench',
  tornado_bench,
  args: ['--size', 'tiny', '--seconds', '0', '--without', 'fast-math'],
  depends: plugins,
  timeout: 300,
)

reconfigure = executable('tornado-bench-reconfigure', tornado_gen.process('reconfigure.c'), dependencies: [tornado_dep, libm])
test('bench-reconfigure', reconfigure, args: '8', depends: plugins, timeout: 120)

plans = executable('tornado-bench-plans', tornado_gen.process('plans.c'), dependencies: [tornado_dep, libm])
test('bench-plans', plans, args: 'scale', env: {'TORNADO_DEVICE': 'cpu'}, depends: plugins, timeout: 120)

duel_dep = declare_dependency(
  link_with: static_library('duel', 'duel.c', 'raw_cuda.c', 'support.c', dependencies: [tornado_dep, ptx_compiler_dep]),
  dependencies: [tornado_dep, ptx_compiler_dep, libm],
)

latency = executable('tornado-bench-latency', tornado_gen.process('latency.c'), dependencies: duel_dep)
test('bench-latency', latency, args: 'tiny', depends: plugins, timeout: 120)

decoder = executable(
  'tornado-bench-decoder',
  files('decoder/main.c', 'decoder/model.c'),
  embedded,
  tornado_gen.process('decoder/tasks.c'),
  c_args: '-DBENCH_FOLDER="@0@"'.format(meson.current_source_dir()),
  dependencies: [duel_dep, jansson],
)
test('bench-decoder', decoder, args: 'tiny', depends: plugins, timeout: 120)

transfers = executable('tornado-bench-transfers', tornado_gen.process('transfers.c'), dependencies: duel_dep)
test('bench-transfers', transfers, args: 'tiny', depends: plugins, timeout: 120)

startup = executable('tornado-bench-startup', tornado_gen.process('startup.c'), dependencies: duel_dep)
test('bench-startup', startup, args: 'tiny', env: {'TORNADO_DEVICE': 'cpu'}, depends: plugins, timeout: 120)
