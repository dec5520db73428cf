/* The kernels for a host's cores, kept so that they can run where no C compiler can build them. */
#ifndef TORNADO_DRIVER_INTERPRETED_H
#define TORNADO_DRIVER_INTERPRETED_H

#include "compiler/ir/ir.h"
#include "compiler/jit.h"

/* Copies what jit_interpret needs into `module`, which has no variables yet. */
const jit_kernels *keep_kernels(ir_module *module, ir_functions kernels);

#endif
