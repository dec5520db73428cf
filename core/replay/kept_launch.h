/* A copy of a launch and its arguments, which outlives the call that made them. */
#ifndef TORNADO_CORE_KEPT_LAUNCH_H
#define TORNADO_CORE_KEPT_LAUNCH_H

#include <stdbool.h>
#include <tornado/plugin.h>

typedef struct kept_launch {
    tornado_pl_kernel *kernel;
    tornado_pl_launch launch; /* its arguments and their values are in `room` */
    char *room;
    size_t room_bytes;
} kept_launch;

/* Starts zeroed. Setting `count` to 0 empties it, and keeps the memory for the next launches. */
typedef struct launch_list {
    kept_launch *items;
    size_t count, capacity;
} launch_list;

/* These two are false without memory, and set no error. */
bool kept_launch_set(kept_launch *kept, tornado_pl_kernel *kernel, const tornado_pl_launch *launch);
bool launch_list_add(launch_list *list, tornado_pl_kernel *kernel, const tornado_pl_launch *launch);
void launch_list_free(launch_list *list);

/* Buffers are compared by their handles. */
bool kept_launch_equals(const kept_launch *a, const kept_launch *b);
/* Afterwards it equals no launch with that buffer, whose handle may come to mean another. */
void kept_launch_forget_buffer(kept_launch *kept, const tornado_pl_buffer *buffer);

#endif
