/* Loads a shared object by way of a file that no other user can reach. */
#ifndef TORNADO_PLUGINS_OBJECT_H
#define TORNADO_PLUGINS_OBJECT_H

#include "plugins/common/process.h"

/* Gives dlopen's handle, and leaves no file behind. TORNADO_PL_UNAVAILABLE if there is no place that code may
 * be loaded from. */
tornado_pl_status pl_object_load_bytes(const void *bytes, size_t count, void **library,
                                       tornado_pl_error *error);

/* Where to put one: a path that dlopen has not seen. */
pl_path pl_object_path(const pl_path *directory);
/* Gives dlopen's handle, even on a noexec mount. The file may be removed afterwards. */
tornado_pl_status pl_object_load(const pl_path *object, void **library, tornado_pl_error *error);

#endif
