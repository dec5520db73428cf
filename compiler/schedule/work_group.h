/* Tasks that are written as one work-item. */
#ifndef TORNADO_SCHEDULE_WORK_GROUP_H
#define TORNADO_SCHEDULE_WORK_GROUP_H

#include "compiler/schedule/nest.h"

typedef struct work_group {
    axis axes[3]; /* over its work-items; the counts are constants */
    int axis_count;
    int size;
    ir_expr *item; /* i32: the work-item's number, in the axes' counters */
    ir_list body;
} work_group;

/* The steps, in order. */

/* Replaces the SUBGROUP statements, unless the target has them. */
void emulate_subgroups(scheduler *s, work_group *g);
/* Makes every work-item pass the same barriers. */
void converge_barriers(scheduler *s, work_group *g);
/* For one core: the body, as loops over the work-items from each barrier to the next. */
ir_list split_at_barriers(scheduler *s, const work_group *g);

#endif
