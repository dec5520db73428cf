# The stand-in card needs the noop shim of an XRT of about 2022, such as Debian 12's.
noop_shim = run_command(cc.cmd_array(), '-print-file-name=libxrt_noop.so.2', check: false).stdout().strip()
if 'fpga' not in plugin_by_name or not import('fs').is_absolute(noop_shim)
  message('The fpga plugin is not tested: it is left out, or XRT has no noop shim.')
  subdir_done()
endif

subdir('lib')
stand_in_vxx = executable('v++', 'vxx.c', dependencies: [plugin_common_dep, xrt_headers])
fpga_stand_ins = [stand_in_card, stand_in_vxx]
fpga_env = {
  'XILINX_XRT': meson.current_build_dir(),
  'XCL_EMULATION_MODE': 'noop',
  'TORNADO_FPGA_CONF_FILE': '',
  'TORNADOVM_HOME': '',
}
configure_file(input: 'stand_in.conf.in', output: 'stand_in.conf', configuration: {'VXX': stand_in_vxx.full_path()})
device_runs += {
  'fpga': fpga_env + {
    'TORNADO_FPGA_CONF_FILE': meson.current_build_dir() / 'stand_in.conf',
    'TORNADO_TEST_DEVICES': 'fpga:0',
    'TORNADO_TEST_SMALL': '1',
    'TORNADO_TEST_STRIDE': '6',
  },
}
