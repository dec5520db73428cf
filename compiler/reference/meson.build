jit_sources += files('code.c', 'machine.c', 'number.c', 'race.c', 'reference.c', 'sample.c', 'shadow.c')
