#include "core/base/name_set.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool name_set_has(const name_set *set, const char *name)
{
    return tfind(name, &set->tree, compare);
}

tornado_status name_set_add(name_set *set, const char *name)
{
    if (name_set_has(set, name))
        return TORNADO_OK;
    char *copy = strdup(name);
    if (copy && tsearch(copy, &set->tree, compare))
        return TORNADO_OK;
    free(copy);
    return fail_out_of_memory();
}
