jit_sources += files('bind.c', 'compile.c', 'family.c', 'freeze.c', 'grid.c', 'report.c', 'run.c', 'task.c')
