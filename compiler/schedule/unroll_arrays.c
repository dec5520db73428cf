/* A small local array, such as the three components of a force, hides its sums from the analysis and may stay
 * in memory. Once the short loops over it are unrolled, its elements become variables. */
#include "compiler/schedule/nest.h"
#include "compiler/schedule/restructure.h"

enum {
    MAX_TRIPS = 8,
    MAX_ARRAY_BYTES = 128,
    MAX_GROWTH = 400 /* statements, for each loop */
};

static bool is_short(ir_stmt *stmt)
{
    ir_expr *trips = stmt->kind == IR_FOR ? axis_of(stmt).count : NULL;
    return trips && stmt->lower->op == IR_CONST && trips->op == IR_CONST && trips->value.i <= MAX_TRIPS &&
           stmt->mark == IR_UNMARKED;
}

/* Adds the arrays that have a subscript which no such unrolling makes a constant. */
static void find_irregular(ir_list list, const ir_map *counters, ir_map *irregular)
{
    IR_EACH (stmt, list) {
        if (ir_is_access(stmt) && ir_substitute(stmt->offset, counters)->op != IR_CONST)
            ir_insert(stmt->module, irregular, stmt->array);
        ir_map inner = *counters;
        if (is_short(stmt)) {
            inner = ir_map_copy(stmt->module, counters);
            ir_put(stmt->module, &inner, stmt->var, stmt->lower);
        }
        find_irregular(stmt->body, &inner, irregular);
        find_irregular(stmt->otherwise, counters, irregular);
    }
}

static bool walks_small_array(const ir_stmt *loop, const ir_map *irregular)
{
    IR_EACH_NESTED (stmt, loop->body)
        if (ir_is_access(stmt) && stmt->array->space == IR_PRIVATE && stmt->array->bytes &&
            stmt->array->bytes <= MAX_ARRAY_BYTES && !ir_get(irregular, stmt->array) &&
            ir_uses(stmt->offset, loop->var))
            return true;
    return false;
}

static bool unroll_within(ir_list *list, const ir_map *irregular)
{
    ir_list unrolled = {0};
    bool changed = false;
    IR_EACH (stmt, *list) {
        changed |= unroll_within(&stmt->body, irregular);
        changed |= unroll_within(&stmt->otherwise, irregular);
        if (!is_short(stmt) || !walks_small_array(stmt, irregular) || has_loops(stmt->body) ||
            ir_contains(stmt->body, IR_DECLARE) ||
            axis_of(stmt).count->value.i * ir_flatten(stmt->body).count > MAX_GROWTH) {
            ir_append(&unrolled, stmt);
            continue;
        }
        for (int64_t value = stmt->lower->value.i; value < stmt->upper->value.i; value++) {
            ir_map counter = {0};
            ir_put(stmt->module, &counter, stmt->var, ir_like(stmt->var, value));
            ir_clone(&unrolled, stmt->body, &counter);
        }
        changed = true;
    }
    *list = unrolled;
    return changed;
}

bool unroll_small_arrays(ir_list *body)
{
    ir_map irregular = {0};
    find_irregular(*body, &(ir_map){0}, &irregular);
    return unroll_within(body, &irregular);
}
