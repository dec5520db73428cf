/* The schedules that give each core runs of a nest's points, and what they share. */
#ifndef TORNADO_SCHEDULE_MAP_CORES_H
#define TORNADO_SCHEDULE_MAP_CORES_H

#include "compiler/schedule/cpu/lanes.h"

/* runs.c */

bool is_within_line(ir_expr *stride);
/* How many groups the nest's work pays for, from 1 to most_groups. Vectors divide that work by `gain`. */
ir_expr *count_groups(scheduler *s, ir_list *host, const nest *n, double gain);
int most_groups(const scheduler *s);
/* Appends a launch of about so many groups, in whole rounds of the cores. */
ir_stmt *launch_runs(scheduler *s, ir_list *host, ir_expr *groups);
/* Sets `bounds` to this group's share of `count` things. */
void find_run(ir_list *list, ir_expr *count, ir_expr *bounds[2]);

/* map_cores.c */

/* A loop along the nest's last axis, which stands nowhere yet. The guards that its ends decide go to `list`.
 */
ir_stmt *new_row(scheduler *s, ir_list *list, const nest *n, ir_list body, ir_expr *lower, ir_expr *upper);
/* Appends a loop along the nest's last axis that runs `body`, in vectors if that pays. Returns words for how.
 */
const char *emit_row(scheduler *s, ir_list *list, const nest *n, ir_list body, ir_expr *lower, ir_expr *upper,
                     double trips, ir_list streams);

/* copy_bins.c */

enum {
    BIN_REPLICAS = 4
};

/* Makes the nest's updates safe. The lists go around all that a core does. An update waits for the one before
 * it in the same bin, so a few bins may be replicated: then it returns an i64 variable of the body's, in
 * which the caller must choose one of BIN_REPLICAS. */
ir_expr *share_bins(scheduler *s, nest *n, bool may_replicate, ir_list *before, ir_list *after);

/* stage_updates.c */

typedef struct binning {
    int first_update; /* how many of the body's statements could run ahead of it */
    ir_expr *replica; /* see share_bins */
} binning;

/* Like share_bins. */
binning begin_updates(scheduler *s, nest *n, ir_list *before, ir_list *after);
/* Appends the points from `lower` up to `upper` on the last axis, and returns words for how; or NULL, with
 * nothing appended, if a plain loop will do. */
const char *emit_updates(scheduler *s, ir_list *list, const nest *n, const binning *b, ir_expr *lower,
                         ir_expr *upper);

#endif
