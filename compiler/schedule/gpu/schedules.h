/* The ways to run a nest on a GPU, beside the teams of spread.h. Each appends its launches to `host`. One
 * that returns false or NULL has not applied. */
#ifndef TORNADO_SCHEDULE_GPU_SCHEDULES_H
#define TORNADO_SCHEDULE_GPU_SCHEDULES_H

#include "compiler/schedule/nest.h"

struct contraction;
struct time_loop;

/* False if no tile suits the target. */
bool tile_for_work_groups(scheduler *s, const struct contraction *c, ir_list *host);
/* For a nest that reads along one axis and writes along another. */
bool tile_transposed(scheduler *s, nest *n, ir_list *host);
/* For a loop in order that walks along memory which is far apart for neighbouring points. */
bool tile_rows(scheduler *s, nest *n, ir_list *host);
/* For any nest. */
void map_to_work_items(scheduler *s, nest *n, ir_list *host);

/* Takes up to so many periods, and returns words for how. One more must follow, which writes again the arrays
 * that these use as buffers. */
const char *tile_time_on_gpu(struct time_loop *t, ir_expr **periods, ir_list *host);

/* Last touches to a kernel whose guards are lowered. */
void name_repeats(ir_function *kernel);
void batch_gathers(scheduler *s, const ir_stmt *launch);

#endif
