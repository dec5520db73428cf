jit_sources += files(
  'block.c',
  'gathers.c',
  'group_bins.c',
  'items.c',
  'jam.c',
  'keep_rows.c',
  'map_items.c',
  'nest_kernel.c',
  'repeats.c',
  'row_tiles.c',
  'shared_operands.c',
  'spread.c',
  'spread_plan.c',
  'team.c',
  'tile_groups.c',
  'transposed_tiles.c',
  'wide_accesses.c',
)

subdir('time')
