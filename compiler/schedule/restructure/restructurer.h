/* What the passes of restructure.c share. */
#ifndef TORNADO_SCHEDULE_RESTRUCTURER_H
#define TORNADO_SCHEDULE_RESTRUCTURER_H

#include "compiler/analysis/order.h"
#include "compiler/schedule/axis.h"
#include "compiler/schedule/restructure/restructure.h"

typedef struct restructurer {
    ir_module *module;
    normal_task *task;
    const restructure_options *options;
    precondition *known;
    model *model;
    const task_facts *facts;
    ir_list around;       /* the loops around what a pass is given, outermost first */
    bool is_around_stale; /* something else in those has changed, so that only their own facts still hold */
} restructurer;

/* A pass returns whether it changed anything. It may leave the normal form. */

/* Is given a FOR that no exit leaves. Appends what takes its place to `out`. */
typedef bool loop_pass(restructurer *r, ir_stmt *loop, ir_list *out);
typedef bool list_pass(restructurer *r, ir_list *list);

loop_pass hold_in_variables, privatise_arguments, read_from_snapshots, exchange_loops, exchange_triangle,
    distribute_loop, split_range, sink_prefix, straighten_band, collapse_batch;
list_pass fuse_nests, inline_producers, unflatten_consumers, unflatten_producers, join_siblings;

/* These take the whole body. */

/* Unrolls the short loops that keep a small local array from becoming variables. */
bool unroll_small_arrays(ir_list *body);
/* Replaces the loads of tables' entries whose values are known. Returns whether there were any. */
bool compute_entries(ir_list list, const task_facts *facts);
/* Removes the local and `spent` arrays that nothing reads. Returns whether there were any. */
bool drop_unread_arrays(ir_list body, const ir_map *spent);

/* Loops. Those that take any statement give false for one that is no FOR, or NULL. */

/* Its `reductions` name all the variables that outlive an iteration, even if it is not parallel. */
const loop_facts *facts_of(const restructurer *r, const ir_stmt *loop);
/* Parallel, with no reductions or bins. */
bool is_plainly_parallel(const restructurer *r, const ir_stmt *stmt);
/* Its iterations meet in memory, if only in bins, and its variables are no obstacle. */
bool meets_in_memory(const restructurer *r, const ir_stmt *stmt);
/* Plainly parallel, and long enough to be worth an axis of a nest. */
bool is_wide(const restructurer *r, const ir_stmt *stmt);
/* Whether one of the loops around is plainly parallel. */
bool is_inside_parallel(const restructurer *r);
/* Whether a parallel loop here would join each of those. */
bool can_join_nest(const restructurer *r);
/* The conditions, for may_meet, that a counter differs at the two points; and is less at the first. */
ir_expr *differs(const restructurer *r, const ir_stmt *loop);
ir_expr *advances(const restructurer *r, const ir_stmt *loop);

/* Whether `step` loads, as `depth` advances, both what all iterations of `side` share and what all those of
 * another loop do: of `other`, which may be NULL, or of a parallel one around or inside `side`. */
bool is_side_of_product(const restructurer *r, ir_list step, const ir_stmt *depth, const ir_stmt *side,
                        ir_stmt *other);
/* Whether `inner` is so, for a loop inside it. */
bool is_product(const restructurer *r, ir_stmt *outer, const ir_stmt *inner);

/* Whether it is an assignment, or a load that nothing in `loop` writes. */
bool is_repeatable(restructurer *r, const ir_stmt *loop, ir_stmt *stmt);
/* Whether all of `prefix`, which stands in `loop`, is so, and `rest` assigns none of its variables. */
bool may_repeat(restructurer *r, const ir_stmt *loop, ir_list prefix, ir_list rest);
/* In interchange.c: whether `loop` would be exchanged, if `body` were all of its body. */
bool would_exchange(restructurer *r, const ir_stmt *loop, ir_list body);
/* In collapse.c: whether the counters only ever appear as outer * inner's count + inner. */
bool lie_end_to_end(restructurer *r, const axis *outer, const axis *inner);

/* Tells normalisation which arrays of the list are proven apart, so that a store to one hides no value of
 * another. */
void declare_apart(restructurer *r, ir_list list);
/* Appends a copy of a loop, with a counter of its own, and returns it. */
ir_stmt *copy_loop(ir_list *out, const ir_stmt *loop);
/* Appends the declaration of an array of `bytes`, which are known. It becomes scratch if kernels share it. */
ir_array *declare_temporary(ir_list *out, const char *name, ir_expr *bytes, int align);
/* Whether such an array here, once for each iteration of the parallel loops around, takes no more than a few
 * megabytes or that percentage of the task's data. */
bool can_afford(restructurer *r, ir_expr *bytes, int percent);
/* Records that `loop` has become part of `host`, which takes on its mark. `verb` is as in "fused with". */
void absorb(ir_stmt *host, ir_stmt *loop, const char *verb);
/* For a loop's history: "loop i". */
const char *name_of_loop(const ir_stmt *loop);

/* cut.c */

typedef IR_VECTOR(int) positions;

/* The list that a loop's body comes down to, past repeatable statements and the tests around all the rest. */
ir_list *core_of(restructurer *r, ir_stmt *loop);
/* Appends one loop for each piece of the core, which is cut before each of the rising `cuts`. Memory must
 * allow that. Returns false if the variables don't, or if what passes between the pieces takes more than
 * `percent`, as for can_afford. */
bool cut_loop(restructurer *r, ir_stmt *loop, positions cuts, int percent, ir_list *out);

#endif
