/* The core of a pass, where no boundary is in reach. A small group walks down a strip of columns, of which
 * each work-item has a few. A row goes through all of the pass's sweeps in registers: each sweep computes the
 * latest row that the one before has made possible, and keeps its last few in a window. Work-items hand each
 * other the columns at their ends. With only one axis, a strip is a single row. */
#ifndef TORNADO_SCHEDULE_GPU_TIME_CORE_H
#define TORNADO_SCHEDULE_GPU_TIME_CORE_H

#include "compiler/schedule/gpu/time/passes.h"

enum {
    MAX_LANES = 8,
    MAX_SIDE = 16, /* columns on either side of a work-item's own */
    MAX_COLUMNS = MAX_LANES + 2 * MAX_SIDE,
    MAX_AGE = 24 /* of a row in a window */
};

/* A field, as it was loaded or as one sweep leaves it. */
typedef struct window {
    ir_type type;
    int lag; /* of its newest row, behind the one that was just loaded */
    ir_expr *cells[MAX_AGE][MAX_COLUMNS];
} window;
typedef IR_VECTOR(window *) windows;

/* Code that fills the newest row of some windows. */
typedef struct stage {
    ir_list code;
    windows filled;
} stage;

typedef struct core {
    pass_plan *plan;
    time_loop *time_loop;
    scheduler *scheduler;
    int lanes, items, last; /* the last axis is that of the columns */
    bool has_rows, shuffles;
    IR_VECTOR(ir_list) points; /* for each sweep: a work-item's points of a row, side by side */
    ir_expr *is_plain;         /* where those are right */
    box inner;                 /* is all such */
    ir_expr *at[MAX_RANK];     /* variables: the first of those points */
    ir_expr *loaded_row, *item;
    ir_map latest; /* each role to its window */
    IR_VECTOR(stage) stages;
    ir_array *exchange;
    ir_list *host;
    ir_map zeros; /* for each type of float, a variable of the host's */
} core;

/* inner.c */

/* Sets `points`, `inner` and the plan's core. */
bool find_core(core *c);
/* From `at` to the cell that an access of `points` touches. False unless they are constants. */
bool find_distances(const core *c, const ir_stmt *access, int *rows, int *columns);
/* Along the columns, in whole work-items. */
int halo_of(const core *c, int dim);

/* windows.c */

/* The first stage has no code: its windows, one for each role with a spare, take the loaded row. */
void plan_stages(core *c);
/* Asking for a cell is what makes the window keep it. */
ir_expr *cell_of(const core *c, window *w, int age, int column);
void emit_stages(core *c, ir_list *list);
/* Makes room for the next row. `start` comes before the first. */
void age_windows(const core *c, ir_list *start, ir_list *list);
/* As widen_accesses takes it. */
ir_map alignment_of_columns(const core *c);

#endif
