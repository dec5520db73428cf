#include "compiler/schedule/cpu/prepare_lanes.h"

enum {
    SHORT_TRIPS = 8,
    MOST_STATEMENTS = 64 /* of an unrolled loop */
};

static void unroll(ir_list *list)
{
    ir_list unrolled = {0};
    IR_EACH (stmt, *list) {
        unroll(&stmt->body);
        unroll(&stmt->otherwise);
        bool is_fixed = stmt->kind == IR_FOR && stmt->lower->op == IR_CONST && stmt->upper->op == IR_CONST &&
                        ir_equals(stmt->step, 1) && stmt->hint != IR_NO_UNROLL;
        uint64_t trips = is_fixed ? stmt->upper->value.u - stmt->lower->value.u : UINT64_MAX;
        if (trips > SHORT_TRIPS || trips * ir_flatten(stmt->body).count > MOST_STATEMENTS ||
            ir_contains(stmt->body, IR_FOR) || ir_contains(stmt->body, IR_DECLARE)) {
            ir_append(&unrolled, stmt);
            continue;
        }
        for (int64_t i = stmt->lower->value.i; i < stmt->upper->value.i; i++) {
            ir_clone(&unrolled, stmt->body, ir_replacing(stmt->var, ir_like(stmt->var, i)));
        }
    }
    *list = unrolled;
}

/* Only those that differ between the points, as others cost no more than a register would. */
static ir_list take_invariant_loads(const ir_stmt *loop, ir_expr *point, const ir_map *written)
{
    ir_list loads = {0};
    ir_map assigned = ir_assigned_vars(ir_only((ir_stmt *)loop));
    IR_EACH (stmt, loop->body) {
        if (ir_escapes(ir_only(stmt)).count || stmt->kind == IR_LOOP)
            break;
        if (!ir_is_steady_load(stmt, written) || !ir_uses(stmt->offset, point) ||
            ir_uses_any(stmt->offset, &assigned))
            continue;
        ir_expr *value = ir_fresh(stmt->var);
        ir_load(&loads, value, stmt->array, stmt->offset);
        ir_become_assignment(stmt, stmt->var, value);
    }
    return loads;
}

static void hoist(ir_list *list, ir_expr *point, const ir_map *written)
{
    ir_list hoisted = {0};
    IR_EACH (stmt, *list) {
        hoist(&stmt->body, point, written);
        hoist(&stmt->otherwise, point, written);
        ir_list loads = stmt->kind == IR_FOR ? take_invariant_loads(stmt, point, written) : (ir_list){0};
        ir_expr *runs = loads.count ? ir_lt(stmt->lower, stmt->upper) : NULL;
        ir_list *into = runs && !ir_equals(runs, 1) ? &ir_if(&hoisted, runs)->body : &hoisted;
        ir_extend(into, loads);
        ir_append(into, stmt);
    }
    *list = hoisted;
}

ir_stmt *prepare_for_lanes(const ir_stmt *loop)
{
    ir_list copy = {0};
    ir_clone(&copy, ir_only((ir_stmt *)loop), NULL);
    ir_list *body = &copy.items[0]->body;
    unroll(body);
    ir_map written = ir_written_arrays(*body);
    hoist(body, loop->var, &written);
    return copy.items[0];
}
