/* The ways to run a nest on cores. Each appends its launches to `host`. One that returns false or NULL has
 * not applied. */
#ifndef TORNADO_SCHEDULE_CPU_SCHEDULES_H
#define TORNADO_SCHEDULE_CPU_SCHEDULES_H

#include "compiler/schedule/partials.h"

struct contraction;
struct time_loop;

/* False if no tile suits the target. */
bool tile_for_cores(scheduler *s, const struct contraction *c, ir_list *host);
/* For neighbouring rows that share loads in an inner loop. */
bool jam_rows(scheduler *s, nest *n, ir_list *host);
/* For an inner loop that walks down columns. */
bool walk_in_strips(scheduler *s, const nest *n, ir_list *host);
/* For a nest that loads along one axis and stores along another. */
bool turn_tiles(scheduler *s, nest *n, ir_list *host);
/* For any nest. */
void map_to_cores(scheduler *s, nest *n, ir_list *host);

/* Takes so many periods, and returns words for how. */
const char *tile_time_on_cores(struct time_loop *t, ir_expr *periods, ir_list *host);

/* For choosing among them */

/* False if its sizes are compiled in, and a core can read its operands just as fast where they are. */
bool is_worth_packing(scheduler *s, const struct contraction *c);
/* A reduction down columns that are too few for each core to have a wide strip; or NULL. */
ir_stmt *find_narrow_walk(scheduler *s, const nest *n);
/* Whether each core can afford its own copy of the bins. */
bool can_copy_bins(scheduler *s, ir_list body, bins_list all);

/* Vectorises the task's parallel loops in `list`, which one core runs. `outer` may be NULL. */
void vectorise_loops(scheduler *s, ir_list *list, const partials *outer);
/* A last touch to a kernel whose guards are lowered. */
void order_offsets(const scheduler *s, ir_function *kernel);

#endif
