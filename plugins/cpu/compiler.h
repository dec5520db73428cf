/* Host C to a loaded shared object, through the system's C compiler. */
#ifndef TORNADO_CPU_COMPILER_H
#define TORNADO_CPU_COMPILER_H

#include "plugins/common/support.h"

/* Takes host C, or a shared object's bytes. `library` is a handle from dlopen. No file is left behind. */
tornado_pl_status cpu_compile(const tornado_pl_source *source, void **library, tornado_pl_error *error);

#endif
