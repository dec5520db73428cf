/* The state that schedules share, and the steps in their order. */
#ifndef TORNADO_SCHEDULE_SCHEDULER_H
#define TORNADO_SCHEDULE_SCHEDULER_H

#include "compiler/schedule/elements.h"
#include "compiler/schedule/schedule.h"

typedef struct scheduler {
    ir_module *module;
    const jit_target *target;
    const schedule_options *options;
    precondition *known;
    task_facts *facts;
    program program;
    /* A failed guard is an EXIT to this block, which stands nowhere, until its kernel is finished. The exit's
     * `other` is the site's number, and its `value` the offset. */
    ir_stmt *failure;
    ir_map limits;         /* what guards compare with, to the variables that hold it */
    ir_list limit_setup;   /* which sets those, before all else */
    ir_map typical;        /* a counter to a value in the middle of its range */
    ir_map device_vars;    /* those that kernels assign for later code */
    ir_map serial_kernels; /* the only ones whose variables outlive them */
    /* A BLOCK of the host's, to the size of a group that runs it. Its first work-item goes on with the serial
     * code that follows. */
    ir_map preludes;
    ir_map short_walks;  /* loops with bounds from data, that seem too short for lanes */
    ir_map large_arrays; /* private ones that no stack should hold */
    /* A launch, to a map from arrays that its kernel names to those that it is given. Such launches may share
     * a kernel. */
    ir_map stand_ins;
} scheduler;

void size_private_arrays(scheduler *s, bool has_context);
void locate_rows(scheduler *s, ir_list *list, ir_array *directory);
void insert_guards(scheduler *s, ir_list *list);
void share_large_arrays(scheduler *s);
void launch_parallel_loops(scheduler *s, ir_list *list);
void launch_work_items(scheduler *s, const grid_loops *loops); /* in its place, for a task with a context */
void pipeline_loops(scheduler *s, ir_list body);               /* in place of any launch, on an FPGA */
void launch_serial_code(scheduler *s);
void finish_kernels(scheduler *s);

/* scheduler.c */

ir_array *new_scratch(scheduler *s, const char *name, ir_expr *bytes);
/* Appends a launch of a new kernel, with an empty body, to `host`. The body may use any variable or array of
 * the host's: finish_kernels makes parameters of them. */
ir_function *new_kernel(scheduler *s, ir_list *host, ir_expr *groups, int group_items);
/* Says how a loop runs in parallel, for reports. */
void note_loop(scheduler *s, const ir_stmt *loop, const char *how);
/* Like `guess`, with the counters of the loops around at their typical values. */
bool guess_typical(scheduler *s, ir_expr *condition, bool otherwise);
/* These record that the knob has an effect. */
int turn_of(scheduler *s, jit_knob knob);
/* A power of two, at least 1, after the knob's turns. */
int turned(scheduler *s, jit_knob knob, int size);

/* cost.c */

/* About how many simple operations one pass through `list` takes, as an f64 expression of inputs. */
ir_expr *estimate_work(scheduler *s, ir_list list);
/* Likewise, the trips of a loop in one of `points`. If its bounds are data, they share the array that it
 * walks. */
ir_expr *estimate_walk(scheduler *s, const ir_stmt *loop, ir_expr *points);

/* guard.c, move_guards.c and failures.c */

/* The i32 index that an offset is made from, if that is all there is to it; or NULL. */
ir_expr *narrow_index(ir_expr *offset, int bytes);
/* Out of counted loops, where they can. */
void move_guards(const scheduler *s, ir_list *list);
/* If `stmt` is a guard, its exit; otherwise NULL. */
ir_stmt *failure_of(const scheduler *s, const ir_stmt *stmt);
/* The exits that leave `list`, failed guards aside. */
ir_list escapes_of(const scheduler *s, ir_list list);
bool has_guards(const scheduler *s, ir_list list);
/* Appends `guarded` to `list`. A guard that fails in it reports, and goes on after it. */
void catch_failures(scheduler *s, ir_list *list, ir_list guarded);
/* Makes failed guards report and end the work-item. */
void lower_guards(scheduler *s, ir_function *kernel);

/* relay.c */

/* Makes `body` note which of its escapes it took, in the variable that it returns, and `after` take that one.
 * NULL if there are none. */
ir_expr *relay_exits(scheduler *s, ir_list *body, ir_list *after);
/* Replaces an exit by an assignment and an exit to another block. */
void set_and_exit(ir_stmt *escape, ir_expr *var, ir_expr *value, ir_stmt *block);

/* serial.c */

/* Appends one of the `preludes` to `host`, and returns its body. */
ir_list *new_prelude(scheduler *s, ir_list *host, int group_items);
/* Where to append what only the first work-item of a group runs. */
ir_list *in_first_item(const ir_function *kernel, ir_list *list);

/* parameters.c */

/* A local array that a kernel uses without declaring it is shared among kernels. */
void share_undeclared_arrays(scheduler *s, ir_list body);

/* tile_time.c */

/* If it can and that pays, appends launches that take the loop's first iterations, and drops those from it.
 */
void tile_time(scheduler *s, ir_stmt *loop, ir_list *host);

#endif
