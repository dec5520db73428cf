/* What propagation knows at one place in the function that it is rebuilding. All expressions here are of the
 * new function. */
#ifndef TORNADO_NORMALISE_VALUES_H
#define TORNADO_NORMALISE_VALUES_H

#include "compiler/normalise/pass.h"

/* A variable of the old function. */
typedef struct norm_binding {
    ir_expr *var;
    ir_expr *value; /* NULL until it is assigned */
    int order;      /* of first mention */
    int depth;      /* of a list outside which it is dead */
    const ir_list *home;
    bool is_assigned;
    bool is_name_taken; /* the first new variable that stands for it is `var` itself */
    const ir_stmt *seen_in;
} norm_binding;

enum {
    NORM_MAX_CELLS = 48
};

/* Loads and stores whose places still hold their `var` or `value`, oldest first. */
typedef struct norm_cells {
    int count;
    const ir_stmt *items[NORM_MAX_CELLS];
} norm_cells;

/* Either a binding and its earlier value, or a key of `equal`. */
typedef struct norm_change {
    norm_binding *binding;
    ir_expr *expr;
} norm_change;

typedef struct norm_values {
    normaliser *n;
    ir_map bindings;
    ir_map equal;  /* expressions to constants or variables; a division that was evaluated, to itself */
    ir_map traits; /* of expressions */
    IR_VECTOR(norm_change) trail;
    norm_cells cells;
    int clock; /* counts new variables */
} norm_values;

void norm_bind(norm_values *v, norm_binding *binding, ir_expr *value);
ir_expr *norm_bound_value(const norm_binding *binding);
/* Forgets all that was learnt since the trail had this length. */
void norm_unwind(norm_values *v, int length);
void norm_assume(norm_values *v, ir_expr *condition, bool truth);

/* A new variable. `is_data` tells that it can never be put in terms of counters and inputs. */
ir_expr *norm_new_var(norm_values *v, norm_binding *binding, ir_type type, bool is_data);
/* The value of an expression of the old function, which is evaluated here. */
ir_expr *norm_value_of(norm_values *v, ir_expr *old);
/* The same value in a form that may be repeated at each use. What may not is assigned in `out`. `binding`
 * only gives the name, and may be NULL. */
ir_expr *norm_repeatable(norm_values *v, ir_expr *value, norm_binding *binding, ir_list *out);
/* The same value, where floating-point work that two evaluations could round differently is assigned in
 * `out`, if it predates `clock`. Work on inputs alone predates 0: a proof would evaluate that on the host. */
ir_expr *norm_round_once(norm_values *v, ir_expr *a, int clock, ir_list *out);
/* Whether all of its variables were there at this time. */
bool norm_predates(norm_values *v, ir_expr *a, int clock);
/* Whether evaluating it here can't trap where the task would not have. */
bool norm_can_speculate(norm_values *v, ir_expr *a);

/* The known content of the place that `load` reads, or NULL. */
ir_expr *norm_recall(const norm_values *v, const ir_stmt *load);
void norm_record(norm_values *v, const ir_stmt *access);
/* Forgets the cells that a statement of the new function may change. */
void norm_clobber(norm_values *v, const ir_stmt *stmt);
/* Likewise for a statement of the old function, by its array alone. */
void norm_clobber_array(norm_values *v, const ir_stmt *stmt);
void norm_intersect_cells(norm_cells *cells, const norm_cells *other);

#endif
