/* Loads a shared object that was just compiled into a temporary directory. */
#ifndef TORNADO_PLUGINS_OBJECT_H
#define TORNADO_PLUGINS_OBJECT_H

#include "plugins/common/process.h"

/* Where to put it: a path that dlopen has not seen. */
pl_path pl_object_path(const pl_path *directory);
/* Gives dlopen's handle, even on a noexec mount. The file may be removed afterwards. */
tornado_pl_status pl_object_load(const pl_path *object, void **library, tornado_pl_error *error);

#endif
