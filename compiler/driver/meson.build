jit_sources += files('bind.c', 'bind_parts.c', 'compile.c', 'family.c', 'freeze.c', 'fused.c', 'grid.c', 'merges.c', 'parts.c', 'report.c', 'rows.c', 'run.c', 'sweeps.c', 'task.c')
