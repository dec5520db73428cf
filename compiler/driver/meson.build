jit_sources += files('bind.c', 'compile.c', 'family.c', 'freeze.c', 'grid.c', 'parts.c', 'report.c', 'rows.c', 'run.c', 'task.c')
