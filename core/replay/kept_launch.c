#include "core/replay/kept_launch.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/util.h"

enum {
    VALUE_ALIGNMENT = 16
};

bool kept_launch_set(kept_launch *kept, tornado_pl_kernel *kernel, const tornado_pl_launch *launch)
{
    size_t bytes = launch->argument_count * sizeof *launch->arguments;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        bytes += round_up(launch->arguments[i].bytes, VALUE_ALIGNMENT);
    if (!TRY_TO_RESERVE(kept->room, kept->room_bytes, bytes))
        return false;
    tornado_pl_argument *arguments = (tornado_pl_argument *)kept->room;
    size_t used = launch->argument_count * sizeof *arguments;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        tornado_pl_argument a = launch->arguments[i];
        if (a.value)
            a.value = memcpy(kept->room + used, a.value, a.bytes);
        used += round_up(a.bytes, VALUE_ALIGNMENT);
        arguments[i] = a;
    }
    kept->kernel = kernel;
    kept->launch = *launch;
    kept->launch.arguments = arguments;
    return true;
}

bool launch_list_add(launch_list *list, tornado_pl_kernel *kernel, const tornado_pl_launch *launch)
{
    bool kept = TRY_TO_RESERVE(list->items, list->capacity, list->count + 1) &&
                kept_launch_set(&list->items[list->count], kernel, launch);
    list->count += kept;
    return kept;
}

void launch_list_free(launch_list *list)
{
    for (size_t i = 0; i < list->capacity; i++)
        free(list->items[i].room);
    free(list->items);
    *list = (launch_list){0};
}

static bool is_same_argument(const tornado_pl_argument *a, const tornado_pl_argument *b)
{
    if (a->value && b->value)
        return a->bytes == b->bytes && memcmp(a->value, b->value, a->bytes) == 0;
    return a->value == b->value && a->buffer == b->buffer && a->offset == b->offset;
}

bool kept_launch_equals(const kept_launch *a, const kept_launch *b)
{
    const tornado_pl_launch *x = &a->launch, *y = &b->launch;
    if (a->kernel != b->kernel || x->argument_count != y->argument_count ||
        x->local_bytes != y->local_bytes || memcmp(x->groups, y->groups, sizeof x->groups) != 0 ||
        memcmp(x->local_size, y->local_size, sizeof x->local_size) != 0)
        return false;
    for (uint32_t i = 0; i < x->argument_count; i++)
        if (!is_same_argument(&x->arguments[i], &y->arguments[i]))
            return false;
    return true;
}

void kept_launch_forget_buffer(kept_launch *kept, const tornado_pl_buffer *buffer)
{
    /* No launch has 0 groups. */
    for (uint32_t i = 0; i < kept->launch.argument_count; i++)
        if (kept->launch.arguments[i].buffer == buffer)
            kept->launch.groups[0] = 0;
}
