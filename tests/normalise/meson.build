normalise_samples = []
foreach name : ['control', 'inputs', 'loops', 'memory', 'pointers']
  command = [tornado_cc, '-O1', '-w', '-fPIC', '-ffp-contract=off', '-I', meson.project_source_root()]
  foreach word : cc.cmd_array()
    command += '--cc=' + word
  endforeach
  normalise_samples += custom_target(
    input: 'samples' / name + '.c',
    output: name + '.o',
    depfile: name + '.d',
    command: command + ['-MD', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

suites += {
  'normalise-forms': {
    'sources': [normalise_samples, files('forms.c')],
    'dependencies': [jit_dep, interpreter_dep, ir_test_dep],
  },
}
