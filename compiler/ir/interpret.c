#include "compiler/ir/interpret.h"

static ir_value *place_of(const ir_machine *m, ir_expr *var, int lane)
{
    return &m->values[(ir_lanes(var->type) > 1 ? lane * m->id_limit : 0) + var->id];
}

/* The last lane, if none is true. */
static int first_true_lane(ir_machine *m, ir_expr *mask)
{
    int lane = 0;
    while (lane < ir_lanes(mask->type) - 1 && !ir_machine_evaluate(m, mask, lane).u)
        lane++;
    return lane;
}

ir_value ir_machine_evaluate(ir_machine *m, ir_expr *a, int lane)
{
    switch (a->op) {
    case IR_CONST:
        return a->value;
    case IR_VAR:
        return *place_of(m, a, lane);
    case IR_ADDRESS:
        return (ir_value){.u = (uintptr_t)m->start_of(m, a->array)};
    case IR_GROUP_ID:
        return (ir_value){.u = m->group[a->value.i]};
    case IR_GROUP_COUNT:
        return (ir_value){.u = m->groups[a->value.i]};
    case IR_LOCAL_ID:
        return (ir_value){0};
    case IR_SPLAT:
        return ir_machine_evaluate(m, a->operands[0], 0);
    case IR_PACK:
        return ir_machine_evaluate(m, a->operands[lane], 0);
    case IR_LANE:
        return ir_machine_evaluate(m, a->operands[0], (int)a->value.i);
    case IR_ANY:
    case IR_PICK:
        return ir_machine_evaluate(m, a->operands[a->count - 1], first_true_lane(m, a->operands[0]));
    default:
        break;
    }
    ir_value x[3] = {0}, result = {0};
    for (int i = 0; i < a->count; i++)
        x[i] = ir_machine_evaluate(m, a->operands[i], lane);
    if (a->op == IR_OFFSET || a->op == IR_DISTANCE)
        return (ir_value){.u = a->op == IR_OFFSET ? x[0].u + x[1].u : x[0].u - x[1].u};
    m->divided_by_zero |= !ir_fold(a, x, &result);
    return result;
}

/* Accesses */

static void *address_of(ir_machine *m, const ir_stmt *access, int lane)
{
    uintptr_t address = ir_machine_evaluate(m, access->offset, lane).u;
    if (ir_lanes(access->offset->type) == 1)
        address += (uintptr_t)lane * ir_bytes(ir_element(ir_access_type(access)));
    if (access->array)
        address += (uintptr_t)m->start_of(m, access->array);
    return (void *)address; // NOLINT(performance-no-int-to-ptr): values hold pointers as integers
}

static bool is_active(ir_machine *m, const ir_stmt *access, int lane)
{
    return !access->other || ir_machine_evaluate(m, access->other, lane).u;
}

static ir_value lane_to_assign(ir_machine *m, const ir_stmt *stmt, int lane)
{
    if (stmt->kind == IR_ASSIGN)
        return ir_machine_evaluate(m, stmt->value, lane);
    return is_active(m, stmt, lane) ? ir_value_read(ir_element(stmt->var->type), address_of(m, stmt, lane))
                                    : (ir_value){0};
}

/* One lane may depend on the old value of another. */
static void assign(ir_machine *m, const ir_stmt *stmt)
{
    int count = ir_lanes(stmt->var->type);
    ir_value lanes[IR_MAX_LANES];
    for (int lane = 0; lane < count; lane++)
        lanes[lane] = lane_to_assign(m, stmt, lane);
    for (int lane = 0; lane < count; lane++)
        *place_of(m, stmt->var, lane) = lanes[lane];
}

static void store(ir_machine *m, const ir_stmt *stmt)
{
    for (int lane = 0; lane < ir_lanes(stmt->value->type); lane++)
        if (is_active(m, stmt, lane))
            ir_value_write(ir_element(stmt->value->type), ir_machine_evaluate(m, stmt->value, lane),
                           address_of(m, stmt, lane));
}

static ir_value updated(ir_machine *m, const ir_stmt *stmt, ir_value old)
{
    static const ir_op operations[][2] = {
        [IR_ATOMIC_ADD] = {IR_ADD, IR_ADD},
        [IR_ATOMIC_MIN] = {IR_MIN, IR_FMIN},
        [IR_ATOMIC_MAX] = {IR_MAX, IR_FMAX},
        [IR_ATOMIC_AND] = {IR_AND},
        [IR_ATOMIC_OR] = {IR_OR},
        [IR_ATOMIC_XOR] = {IR_XOR},
    };
    ir_type type = stmt->value->type;
    ir_value value = ir_machine_evaluate(m, stmt->value, 0);
    if (stmt->atomic == IR_ATOMIC_COMPARE_EXCHANGE)
        return old.u == ir_machine_evaluate(m, stmt->other, 0).u ? value : old;
    if (stmt->atomic != IR_ATOMIC_EXCHANGE)
        ir_fold(&(ir_expr){.op = operations[stmt->atomic][ir_is_float(type)], .type = type},
                (ir_value[]){old, value}, &value);
    return value;
}

static void update(ir_machine *m, const ir_stmt *stmt)
{
    void *address = address_of(m, stmt, 0);
    ir_value old = ir_value_read(stmt->value->type, address);
    ir_value_write(stmt->value->type, updated(m, stmt, old), address);
    if (stmt->var)
        *place_of(m, stmt->var, 0) = old;
}

/* Control flow. These return the block that is being left, or NULL. */

static const ir_stmt *run_list(ir_machine *m, ir_list list);

static const ir_stmt *run_counted(ir_machine *m, const ir_stmt *loop)
{
    int64_t upper = ir_machine_evaluate(m, loop->upper, 0).i, step = ir_machine_evaluate(m, loop->step, 0).i;
    ir_value *counter = place_of(m, loop->var, 0);
    const ir_stmt *left = NULL;
    for (*counter = ir_machine_evaluate(m, loop->lower, 0); !left && counter->i < upper; counter->u += step)
        left = run_list(m, loop->body);
    /* It means nothing outside, and shouldn't seem to. */
    *counter = ir_lowest(loop->var->type);
    return left;
}

static const ir_stmt *run(ir_machine *m, const ir_stmt *stmt)
{
    const ir_stmt *left = NULL;
    switch (stmt->kind) {
    case IR_ASSIGN:
    case IR_LOAD:
        assign(m, stmt);
        return NULL;
    case IR_STORE:
        store(m, stmt);
        return NULL;
    case IR_ATOMIC:
        update(m, stmt);
        return NULL;
    case IR_IF:
        return run_list(m, ir_machine_evaluate(m, stmt->condition, 0).u ? stmt->body : stmt->otherwise);
    case IR_BLOCK:
        left = run_list(m, stmt->body);
        return left == stmt ? NULL : left;
    case IR_EXIT:
        return stmt->target;
    case IR_LOOP:
        while (!left)
            left = run_list(m, stmt->body);
        return left;
    case IR_FOR:
        return run_counted(m, stmt);
    default:
        return NULL;
    }
}

static const ir_stmt *run_list(ir_machine *m, ir_list list)
{
    const ir_stmt *left = NULL;
    for (int i = 0; i < list.count && !left; i++) {
        if (m->before)
            m->before(m, list.items[i]);
        left = run(m, list.items[i]);
    }
    if (m->after)
        m->after(m, list);
    return left;
}

void ir_machine_run(ir_machine *m, ir_list list)
{
    run_list(m, list);
}
