/* Host C to a shared object, through the system's C compiler. */
#ifndef TORNADO_CPU_COMPILER_H
#define TORNADO_CPU_COMPILER_H

#include "support/process.h"

/* No file is left behind, and the caller frees `compiled`. TORNADO_PL_UNAVAILABLE if the source isn't at
 * fault: there is no compiler that works, no place for its files, or no library that the source calls. */
tornado_pl_status cpu_compile(const tornado_pl_source *source, pl_bytes *compiled, tornado_pl_error *error);
/* As compiler_identity in the ABI, but for what -march=native means. */
tornado_pl_status cpu_identify_compiler(const tornado_pl_source *source, const tornado_pl_sink *to,
                                        tornado_pl_error *error);

#endif
