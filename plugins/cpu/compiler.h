/* Host C to a loaded shared object, through the system's C compiler. */
#ifndef TORNADO_CPU_COMPILER_H
#define TORNADO_CPU_COMPILER_H

#include "plugins/common/process.h"

/* Takes host C, or a shared object's bytes. `library` is a handle from dlopen. No file is left behind, but
 * `compiled` may get the bytes of the object that host C gave, for the caller to free. */
tornado_pl_status cpu_compile(const tornado_pl_source *source, void **library, pl_bytes *compiled,
                              tornado_pl_error *error);
/* As compiler_identity in the ABI, but for what -march=native means. */
tornado_pl_status cpu_identify_compiler(const tornado_pl_source *source, const tornado_pl_sink *to,
                                        tornado_pl_error *error);

#endif
