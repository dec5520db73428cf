/* Loads a shared object by way of a file that no other user can reach. */
#ifndef TORNADO_SUPPORT_OBJECT_H
#define TORNADO_SUPPORT_OBJECT_H

#include "support/process.h"

/* Gives dlopen's handle, and leaves no file behind. TORNADO_PL_UNAVAILABLE if there is no place that code may
 * be loaded from. */
tornado_pl_status pl_object_load_bytes(const void *bytes, size_t count, void **library,
                                       tornado_pl_error *error);

#endif
