/* A small local array, such as the three components of a force, hides its sums from the analysis and may stay
 * in memory. Once the short loops over it are unrolled, its elements become variables. */
#include "compiler/schedule/restructure/restructurer.h"

enum {
    MAX_TRIPS = 9,
    MAX_ARRAY_BYTES = 128,
    MAX_GROWTH = 400 /* statements, for each loop */
};

/* Its trips, with `counters` at their first values; or 0, unless it is a short loop. */
static int64_t short_trips(ir_stmt *stmt, const ir_map *counters)
{
    if (stmt->kind != IR_FOR || stmt->mark != IR_UNMARKED ||
        ir_substitute(stmt->lower, counters)->op != IR_CONST)
        return 0;
    ir_expr *trips = ir_substitute(axis_of(stmt).count, counters);
    return trips->op == IR_CONST && trips->value.i <= MAX_TRIPS ? trips->value.i : 0;
}

/* Adds the arrays that have a subscript which no such unrolling makes a constant. Returns about how many
 * statements the list would then have. */
static int64_t find_irregular(ir_list list, const ir_map *counters, ir_map *irregular)
{
    int64_t size = 0;
    IR_EACH (stmt, list) {
        if (ir_is_access(stmt) && ir_substitute(stmt->offset, counters)->op != IR_CONST)
            ir_insert(stmt->module, irregular, stmt->array);
        int64_t trips = short_trips(stmt, counters);
        ir_map inner = trips ? ir_map_copy(stmt->module, counters) : *counters;
        if (trips)
            ir_put(stmt->module, &inner, stmt->var, ir_substitute(stmt->lower, counters));
        size += 1 + (trips ?: 1) * find_irregular(stmt->body, &inner, irregular) +
                find_irregular(stmt->otherwise, counters, irregular);
    }
    return size < INT32_MAX ? size : INT32_MAX;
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

static bool is_worth_unrolling(ir_stmt *stmt, const ir_map *irregular)
{
    return short_trips(stmt, &(ir_map){0}) && walks_small_array(stmt, irregular) &&
           !ir_contains(stmt->body, IR_DECLARE) &&
           find_irregular(ir_only(stmt), &(ir_map){0}, &(ir_map){0}) <= MAX_GROWTH;
}

static bool unroll_within(ir_list *list, const ir_map *irregular)
{
    ir_list unrolled = {0};
    bool changed = false;
    IR_EACH (stmt, *list) {
        if (!is_worth_unrolling(stmt, irregular)) {
            changed |= unroll_within(&stmt->body, irregular);
            changed |= unroll_within(&stmt->otherwise, irregular);
            ir_append(&unrolled, stmt);
            continue;
        }
        for (int64_t value = stmt->lower->value.i; value < stmt->upper->value.i; value++) {
            ir_map counter = ir_fresh_counters(stmt->body);
            ir_list copy = {0};
            ir_put(stmt->module, &counter, stmt->var, ir_like(stmt->var, value));
            ir_clone(&copy, stmt->body, &counter);
            unroll_within(&copy, irregular);
            ir_extend(&unrolled, copy);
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
