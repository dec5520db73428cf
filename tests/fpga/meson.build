if not is_variable('fpga_stand_ins') or not is_variable('fixture_dep')
  subdir_done()
endif

emit_hls = [tornado_cc, tornado_gen_arguments, '--emit=hls', '-I' + meson.project_source_root(), '@INPUT@', '-o', '@OUTPUT@']
hls_tasks = custom_target(input: 'tasks.c', output: 'tasks.hls.c', command: emit_hls, depend_files: 'tasks.h')
hls_example = custom_target(input: '../../examples/fpga.c', output: 'example.hls.c', command: emit_hls)

# Each is built as docs/fpga.md says.
bitstream_parts = {
  'plain': {'source': hls_tasks, 'kernels': ['sum_of', 'times', 'halves', 'look_up', 'quotients', 'mix', 'convert', 'tally']},
  'other': {'source': hls_tasks, 'kernels': ['negate']},
  'banks': {
    'source': hls_tasks,
    'kernels': ['sum_of', 'times', 'halves'],
    'links': [
      '--connectivity.nk=sum_of:2',
      '--connectivity.sp=sum_of_1.c:DDR[1]',
      '--connectivity.sp=sum_of_1.a:DDR[2]',
      '--connectivity.sp=sum_of_1.b:DDR[3]',
      '--connectivity.sp=halves_1.high:DDR[1]',
    ],
  },
  'conformance': {'source': files('conformance_kernels.hls'), 'kernels': ['scale', 'address']},
  'example': {'source': hls_example, 'kernels': ['saxpy']},
}
vxx = [stand_in_vxx, '--platform', 'stand_in_card', '@INPUT@', '-o', '@OUTPUT@']
bitstream_by_name = {}
bitstreams = []
foreach name, parts : bitstream_parts
  objects = []
  foreach kernel : parts['kernels']
    objects += custom_target(input: parts['source'], output: f'@name@-@kernel@.xo', command: [vxx, '-c', '-k', kernel])
  endforeach
  bitstream = custom_target(input: objects, output: name + '.xclbin', command: [vxx, '-l', parts.get('links', [])])
  bitstream_by_name += {name: bitstream}
  bitstreams += bitstream
endforeach

fpga_example = executable('fpga-example', tornado_gen.process('../../examples/fpga.c'), dependencies: tornado_dep)
fpga_suite = {'env': fpga_env, 'depends': [plugins, fpga_stand_ins, bitstreams, fpga_example, launcher, remote_plugin]}
suites += {
  'fpga-graphs': fpga_suite + {
    'sources': [files('graphs.c'), tornado_gen.process('tasks.c')],
    'dependencies': [fixture_dep, rig_dep, xrt_headers],
    'env': fpga_env + {'TORNADO_DEVICE': 'fpga:0'},
  },
  'fpga-hls': {'sources': files('hls.c'), 'dependencies': rig_dep, 'depends': tornado_cc},
  'fpga-pipelines': {
    'sources': tornado_gen.process('pipelines.c'),
    'dependencies': differential_dep,
    'env': {'TORNADO_TEST_STRIDE': '1'},
    'runs': ['fpga'],
  },
  'fpga-setup': fpga_suite + {'sources': files('setup.c'), 'dependencies': rig_dep},
  'fpga-xclbin': fpga_suite + {'sources': files('xclbin.c'), 'dependencies': [rig_dep, xrt_headers]},
}

test(
  'conformance-fpga-stand-in',
  tornado_conformance,
  args: [plugin_by_name['fpga'], '--program', bitstream_by_name['conformance']],
  env: fpga_env,
  suite: 'fpga',
  depends: fpga_stand_ins,
)
