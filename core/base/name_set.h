/* A set of names that lasts as long as the process. It starts zeroed, and its user locks it. */
#ifndef TORNADO_CORE_BASE_NAME_SET_H
#define TORNADO_CORE_BASE_NAME_SET_H

#include <stdbool.h>
#include <tornado/status.h>

typedef struct name_set {
    void *tree;
} name_set;

bool name_set_has(const name_set *set, const char *name);
/* Keeps a copy, unless it has one. */
tornado_status name_set_add(name_set *set, const char *name);

#endif
