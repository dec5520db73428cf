/* A nest cut into items, each a point or a block of points, for one work-item to run at a time. */
#ifndef TORNADO_SCHEDULE_ITEMS_H
#define TORNADO_SCHEDULE_ITEMS_H

#include "compiler/schedule/gpu/block.h"
#include "compiler/schedule/partials.h"

typedef struct item_shape {
    int lanes; /* along the last axis */
    int rows, row_axis;
    ir_list body;  /* if not empty, it stands in for the nest's */
    bool is_block; /* even a single point may gain from what is done to a block */
} item_shape;

static const item_shape single_points = {.lanes = 1, .rows = 1};

typedef struct items {
    const nest *nest;
    item_shape shape;
    axis grid[MAX_AXES];
    ir_expr *count;
    ir_expr *lane;      /* as in a block */
    ir_map *point_vars; /* likewise */
    /* If set, blocks at the edges are left out, and it becomes a nest that runs their points, if there can be
     * any. */
    nest *edges;
} items;

/* The block whose accesses cost least. Unless it is trivial, it leaves at least `wanted` items. With NULL,
 * it is a single point. */
item_shape choose_item_shape(scheduler *s, const nest *n, ir_expr *wanted);
items cut_into_items(scheduler *s, const nest *n, item_shape shape);
/* Sets the counters of the grid. `item` is an i64. */
void locate_item(scheduler *s, const items *all, ir_list *list, ir_expr *item);
/* `item` is below their count. */
void emit_item(scheduler *s, const items *all, ir_list *list, ir_expr *item);
const char *describe_items(scheduler *s, const items *all);

/* Each point of a block keeps a partial result of its own. These go around all of a work-item's items. */
void clear_point_states(items *all, const partials *p, ir_list *list);
void merge_point_states(const items *all, const partials *p, ir_list *list);

#endif
