/* The schedules that give each core runs of a nest's points, and what they share. */
#ifndef TORNADO_SCHEDULE_MAP_CORES_H
#define TORNADO_SCHEDULE_MAP_CORES_H

#include "compiler/schedule/lanes.h"

/* map_cores.c */

/* How many groups the nest's work pays for: at least one, and at most `per_core` for each core. Vectors
 * divide that work by `gain`. */
ir_expr *count_groups(scheduler *s, const nest *n, double gain, int per_core);
/* Appends a launch of about so many groups, in whole rounds of the cores. */
ir_stmt *launch_runs(scheduler *s, ir_list *host, ir_expr *wanted, ir_expr *most);
/* Sets `bounds` to this group's share of `count` things. */
void find_run(ir_list *list, ir_expr *count, ir_expr *bounds[2]);
/* The arrays that the nest only writes, along its last axis, and that are too large to stay in any cache. */
ir_map find_streams(scheduler *s, const nest *n);
/* A loop along the nest's last axis, which stands nowhere yet. The guards that its ends decide go to `list`.
 */
ir_stmt *new_row(scheduler *s, ir_list *list, const nest *n, ir_list body, ir_expr *lower, ir_expr *upper);
/* Appends a loop along the nest's last axis that runs `body`, in vectors if that pays. Returns words for how.
 */
const char *emit_row(scheduler *s, ir_list *list, const nest *n, ir_list body, ir_expr *lower, ir_expr *upper,
                     double trips, ir_map stream);

/* stage_updates.c */

/* How many of the body's statements could run ahead of its updates of bins. Ask before share_bins. */
int find_first_update(const scheduler *s, const nest *n);
/* Appends the points from `lower` up to `upper` on the last axis, and returns words for how; or NULL, with
 * nothing appended, if that would gain nothing. */
const char *stage_updates(scheduler *s, ir_list *list, const nest *n, int first_update, ir_expr *lower,
                          ir_expr *upper);

/* turn_tiles.c */

/* Appends nothing, and returns false, unless the nest loads along one axis and stores along another. */
bool turn_tiles(scheduler *s, nest *n, ir_list *host);

#endif
