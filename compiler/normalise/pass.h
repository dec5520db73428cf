/* What the passes of this folder share.
 *
 * Between propagation and coalescing the function is in value form, where equal expressions have equal
 * values:
 *   - a variable is first assigned directly in the list that holds all of its uses.
 *   - only a join is assigned again. It is set just before an IF, a BLOCK or a loop, and then at the end of
 * an arm, before an EXIT, or at the end of the loop's body. Those last assignments read only the values of
 *     the iteration that they end.
 * A pass may leave the form, as long as it says that it changed something: propagation restores it.
 *
 * An access with no array is unresolved. It has a pointer as its offset until pointers are lowered, and then
 * an i64 offset and one argument, the selector: its position in `targets`. */
#ifndef TORNADO_NORMALISE_PASS_H
#define TORNADO_NORMALISE_PASS_H

#include "compiler/normalise/normalise.h"

/* A place that a pointer may start from. `offset` is an i64 in inputs alone. */
typedef struct norm_target {
    ir_array *array;
    ir_expr *offset;
} norm_target;

typedef struct normaliser {
    ir_module *module;
    normal_task *task;
    ir_function *function;
    IR_VECTOR(norm_target) targets;
    ir_map aggregates; /* the private array of a struct parameter to its `input`, at offset 0 */
    ir_map ranges;     /* variables to intervals, since the last propagation */
    ir_map range_memo;
} normaliser;

/* The state of a pass that needs no other. */
typedef struct norm_edit {
    normaliser *n;
    bool changed;
} norm_edit;

/* The passes. Those that return a bool tell whether they changed anything. */

void norm_inline(normaliser *n, ir_function *source);
void norm_tidy(normaliser *n);
/* Returns whether it uncovered values that only another round can pass on. */
bool norm_propagate(normaliser *n);
void norm_remove_dead(normaliser *n);
bool norm_split_arrays(normaliser *n);
bool norm_split_pointer_fields(normaliser *n);
bool norm_unroll_table_loops(normaliser *n);
bool norm_expand_pointer_tables(normaliser *n);
bool norm_read_pointers(normaliser *n);
bool norm_read_rows(normaliser *n);
bool norm_choose_structs(normaliser *n);
void norm_finish_inputs(normaliser *n);
void norm_lower_pointers(normaliser *n);
bool norm_recognise_loops(normaliser *n);
bool norm_promote(normaliser *n);
bool norm_carry_leaders(normaliser *n);
bool norm_version_loops(normaliser *n);
bool norm_dispatch_accesses(normaliser *n);
void norm_rebuild_trees(normaliser *n);
void norm_coalesce(normaliser *n);

/* inputs.c */

/* What a parameter, or the address of a file-scope variable, stands for. Statements go to `setup`. */
ir_expr *norm_parameter(normaliser *n, ir_parameter parameter, int index, ir_list *setup);
ir_array *norm_file_variable(normaliser *n, ir_array *external);
/* The input at a constant offset in a struct parameter, or in an input's array. A pointer is an ADDRESS. */
ir_expr *norm_field(normaliser *n, ir_array *array, int64_t offset, ir_type type, const char *name);
/* NULL for an array of no input. Valid until an input is added. */
const input *norm_input_of(const normaliser *n, const ir_array *array);
ir_array *norm_null_array(normaliser *n);

/* range.c: what values an integer or a bool can have, wherever it is evaluated. */

typedef struct norm_interval {
    __int128 low, high;
} norm_interval;

/* Sums and differences of a few numbers within this can't overflow an i64. */
#define NORM_TAME ((int64_t)1 << 62)

void norm_forget_ranges(normaliser *n);
void norm_set_range(normaliser *n, ir_expr *var, norm_interval range);
void norm_set_counter_range(normaliser *n, const ir_stmt *loop);
norm_interval norm_type_range(ir_type type);
norm_interval norm_range(normaliser *n, ir_expr *a);
bool norm_fits(normaliser *n, ir_expr *a, ir_type type);
bool norm_is_tame(norm_interval range);
/* Whether its own operation gives the mathematical result. */
bool norm_is_exact(normaliser *n, ir_expr *a);
/* Whether overflow in the type is undefined, so that we may assume that there is none. */
bool norm_never_wraps(ir_type type);
bool norm_is_integer_cast(ir_expr *a);
/* An i32 expression of the same value in which nothing overflows, or NULL. */
ir_expr *norm_narrow(normaliser *n, ir_expr *a);

/* linear.c: sums of multiples, over the mathematical integers. */

enum {
    NORM_MAX_TERMS = 12
};

typedef struct norm_linear {
    bool failed; /* too many terms, or too large a number */
    bool cancelled;
    int64_t constant;
    int count;
    struct {
        ir_expr *atom;
        int64_t factor;
    } terms[NORM_MAX_TERMS];
} norm_linear;

void norm_add_linear(normaliser *n, norm_linear *sum, ir_expr *a, int64_t factor);
norm_linear norm_difference(normaliser *n, ir_expr *a, ir_expr *b);
norm_interval norm_linear_range(normaliser *n, const norm_linear *sum);
/* Whether it has one term, with a positive factor, that can't overflow an i64 if `a` and `b` don't. */
bool norm_is_one_safe_term(normaliser *n, const norm_linear *sum, ir_expr *a, ir_expr *b);
/* The greatest common divisor of the factors, or 0 if there are none. */
int64_t norm_linear_stride(const norm_linear *sum);
/* In i64. */
ir_expr *norm_linear_expr(normaliser *n, const norm_linear *sum);

/* simplify.c: identities that need ranges. */

/* Of the operation at the root alone. */
ir_expr *norm_simplify_root(normaliser *n, ir_expr *a);
ir_expr *norm_simplify(normaliser *n, ir_expr *a);

/* memory.c */

/* Whether other work-items may look at memory there, or have changed it. */
bool norm_is_fence(const ir_stmt *stmt);
/* NULL stands for any array. */
bool norm_may_alias(const normaliser *n, const ir_array *a, const ir_array *b);
bool norm_may_overlap(normaliser *n, const ir_stmt *a, const ir_stmt *b);
/* Whether none of `others`, which are in `loop`, touches what `access` does. Its offset is invariant. This
 * makes the assumptions that a yes needs, if it may. */
bool norm_keep_apart(normaliser *n, const ir_stmt *loop, const ir_stmt *access, ir_list others);
/* The arrays that unresolved accesses may reach, while pointers are not yet lowered. */
ir_map norm_escaped_arrays(normaliser *n);
/* pass.c */

/* An IF with one arm, which ends in an EXIT. */
bool norm_is_exit_test(const ir_stmt *stmt);
/* Replaces each statement, at any depth, by what `expand` appends. Bodies come first. */
typedef void norm_expander(void *context, ir_stmt *stmt, ir_list *out);
void norm_expand(ir_list *list, norm_expander *expand, void *context);
_Noreturn void norm_unsupported(const normaliser *n, const ir_stmt *stmt, const char *why);

#endif
