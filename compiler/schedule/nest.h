/* A nest of parallel loops as a box of points and one body, which a schedule may run in any order. */
#ifndef TORNADO_SCHEDULE_NEST_H
#define TORNADO_SCHEDULE_NEST_H

#include "compiler/schedule/axis.h"
#include "compiler/schedule/scheduler.h"

enum {
    MAX_AXES = 8
};

typedef struct nest {
    axis axes[MAX_AXES]; /* the last one walks memory in the smallest steps */
    int axis_count;
    ir_list body;
    reductions reductions; /* with a follower among them, the axes are in the task's order */
    bins_list bins;
} nest;

/* Takes in as many loops inside the parallel `loop` as it can. Consumes it. */
nest form_nest(scheduler *s, ir_stmt *loop);

static inline const axis *last_axis(const nest *n)
{
    return &n->axes[n->axis_count - 1];
}

/* The variables that may differ between its points: its counters, and all that its body assigns. */
ir_map varying_in(const nest *n);
/* The number of points of the first `count` axes. */
ir_expr *count_points(scheduler *s, const axis *axes, int count);
/* Sets their counters to the point whose number is the work-group's. */
void locate_group(const scheduler *s, ir_list *list, const axis *axes, int count);
/* Of the point that the counters stand at, in the order of the axes. */
ir_expr *number_of_point(const nest *n);
/* About how many points it has, as an f64 expression of inputs. At least 1. */
ir_expr *estimate_points(scheduler *s, const nest *n);
void note_axes(scheduler *s, const nest *n, const char *outer, const char *last);

#endif
