foreach name : ['bytecode', 'print', 'verify']
  suites += {'ir-' + name: {'sources': files(name + '.c', 'catalogue.c', 'sample.c'), 'dependencies': ir_test_dep}}
endforeach
