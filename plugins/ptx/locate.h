/* Where NVRTC's file is. Loading it takes longer than all the rest of a start from the disk cache. */
#ifndef TORNADO_PTX_LOCATE_H
#define TORNADO_PTX_LOCATE_H

#include <stdbool.h>

/* `path` ends with `file`. Returning true ends the search. */
typedef bool ptx_visitor(void *context, const char *path);

/* Visits the places where the library `file` may be: the loader's search path, and then the toolkits. The
 * loader's cache is not among them. Returns whether the search was ended. */
bool ptx_visit_places(const char *file, ptx_visitor *visit, void *context);

#endif
