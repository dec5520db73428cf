/* What a C compiler does for a scalar loop, but can't once it is in lanes: short loops are unrolled, and
 * loads leave the loops that they don't depend on. */
#ifndef TORNADO_SCHEDULE_PREPARE_LANES_H
#define TORNADO_SCHEDULE_PREPARE_LANES_H

#include "compiler/ir/ir.h"

/* A copy of the loop, of which no facts are known. */
ir_stmt *prepare_for_lanes(const ir_stmt *loop);

#endif
