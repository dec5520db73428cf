if get_option('examples').disabled()
  subdir_done()
endif

# tests/examples runs these, and tests/fpga runs fpga.c.
png = dependency('libpng', version: '>=1.6', required: get_option('tests').enabled(), include_type: 'system')
example_names = ['batches', 'cg', 'demo', 'devices', 'matmul', 'nbody', 'reduction', 'tiled', 'trials']
png_example_names = png.found() ? ['edges', 'mandelbrot'] : []
examples = []
foreach name : example_names + png_example_names
  examples += executable(
    name,
    tornado_gen.process(name + '.c'),
    c_args: '-ffp-contract=off',
    dependencies: [tornado_dep, libm, name in png_example_names ? png : []],
  )
endforeach

# Only these link NVIDIA's libraries. Without a GPU, they exit as a skip.
toolkit = get_option('nvidia_toolkit')
foreach name, header : {'cublas': 'cublas_v2.h', 'cufft': 'cufft.h'}
  library = cc.find_library(name, dirs: toolkit / 'lib64', required: false)
  if library.found() and cc.has_header(header, args: ['-isystem', toolkit / 'include'])
    unit = tornado_gen.process(name + '.c', extra_args: ['-isystem', toolkit / 'include'])
    test(name, executable(name, unit, dependencies: [tornado_dep, library, libm]), depends: plugins, timeout: 120)
  else
    message('The @0@ example is left out: it needs the CUDA toolkit.'.format(name))
  endif
endforeach

# Only this example links MPI.
mpi = dependency('ompi-c', required: false, include_type: 'system')
mpirun = find_program('mpirun.openmpi', 'mpirun', required: false)
if not mpi.found()
  message('The halo example is left out: it needs Open MPI.')
  subdir_done()
endif
halo = executable(
  'halo-stencil',
  'halo/main.c',
  tornado_gen.process('halo/relax.c'),
  dependencies: [tornado_dep, mpi],
)
if mpirun.found() and is_variable('remote_plugin')
  test(
    'halo',
    find_program('halo/test.sh'),
    args: [mpirun.full_path(), halo],
    suite: 'core',
    env: {'TORNADO_PLUGIN_PATH': remote_folder},
    depends: [plugins, remote_plugin],
    timeout: 120,
  )
endif
