/* Builds HLS C into an xclbin with v++, as the user's settings say. */
#ifndef TORNADO_PLUGINS_FPGA_VITIS_H
#define TORNADO_PLUGINS_FPGA_VITIS_H

#include "plugins/fpga/xclbin.h"
#include "support/process.h"

/* TORNADO_PL_UNAVAILABLE without settings or without v++. The caller frees `built`. */
tornado_pl_status vitis_build(const tornado_pl_source *source, xclbin_target target, pl_bytes *built,
                              tornado_pl_error *error);
/* As compiler_identity in the ABI. It runs nothing, as v++ takes seconds to start. */
tornado_pl_status vitis_identify(const tornado_pl_source *source, xclbin_target target,
                                 const tornado_pl_sink *to, tornado_pl_error *error);

#endif
