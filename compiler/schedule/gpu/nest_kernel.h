/* The kernel that runs a nest on a GPU, around what its work-items do. Where groups gather results, in
 * reductions or in copies of bins, there are only enough of them to fill the device, and they stride on. */
#ifndef TORNADO_SCHEDULE_NEST_KERNEL_H
#define TORNADO_SCHEDULE_NEST_KERNEL_H

#include "compiler/schedule/gpu/team.h"

enum {
    GROUP_ITEMS = 256,
    LARGEST_GROUP_ITEMS = 1024,
    RESIDENT_ITEMS_PER_UNIT = 2048
};

typedef struct nest_kernel {
    partials partials;
    bool strides;
    ir_list before, after; /* for the copies of bins */
    ir_list *host;
    ir_function *kernel;
    ir_expr *groups;
} nest_kernel;

/* Work-items that the whole device holds at once, as an i64. */
ir_expr *resident_items(const scheduler *s);

/* Changes the nest's body. Its kernel must have `group_items` if the nest has bins, and may use up to
 * `local_bytes` for itself. */
nest_kernel begin_nest_kernel(scheduler *s, nest *n, ir_list *host, int group_items, int64_t local_bytes);
/* Returns the kernel's body. Without `strides`, there are as many groups as are wanted. */
ir_list *launch_nest_kernel(scheduler *s, nest_kernel *k, int group_items, ir_expr *wanted_groups);
/* Each work-item must come here, with a partial result of its own. */
void end_nest_kernel(scheduler *s, nest_kernel *k);

/* group_bins.c */

typedef struct bin_group {
    int items;
    int64_t local_bytes; /* that the copies may take */
    ir_list *host;
    ir_list *before, *after; /* go around all that the group does, and stay empty if it gets no copies */
} bin_group;

void share_bins_in_group(scheduler *s, nest *n, const bin_group *group);

#endif
