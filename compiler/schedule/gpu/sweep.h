/* The kernel that runs a nest on a GPU, around what its work-items do. Where groups gather results, in
 * reductions or in copies of bins, there are only enough of them to fill the device, and they stride on. */
#ifndef TORNADO_SCHEDULE_SWEEP_H
#define TORNADO_SCHEDULE_SWEEP_H

#include "compiler/schedule/gpu/team.h"

enum {
    GROUP_ITEMS = 256,
    LARGEST_GROUP_ITEMS = 1024,
    RESIDENT_ITEMS_PER_UNIT = 2048
};

typedef struct sweep {
    partials partials;
    bool strides;
    ir_list before, after; /* for the copies of bins */
    ir_list *host;
    ir_function *kernel;
    ir_expr *groups;
} sweep;

/* Work-items that the whole device holds at once, as an i64. */
ir_expr *resident_items(const scheduler *s);

/* Changes the nest's body. Its kernel must have `group_items` if the nest has bins, and may use up to
 * `local_bytes` for itself. */
sweep begin_sweep(scheduler *s, nest *n, ir_list *host, int group_items, int64_t local_bytes);
/* Returns the kernel's body. Without `strides`, there are as many groups as are wanted. */
ir_list *launch_sweep(scheduler *s, sweep *w, int group_items, ir_expr *wanted_groups);
/* Each work-item must come here, with a partial result of its own. */
void end_sweep(scheduler *s, sweep *w);

#endif
