# XRT looks for its shim in $XILINX_XRT/lib.
stand_in_card = shared_module(
  'libxrt_noop',
  'board.c',
  name_prefix: '',
  name_suffix: 'so.2',
  c_args: '-DREAL_SHIM="@0@"'.format(noop_shim),
  include_directories: includes,
  dependencies: [xrt_headers, libdl, threads],
  gnu_symbol_visibility: 'hidden',
)
