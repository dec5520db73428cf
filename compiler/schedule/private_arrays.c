/* A local array in a parallel loop is needed once for each work-item, so it must have a fixed, modest size.
 * One that has none becomes scratch, and the loops around it run in order. */
#include "compiler/schedule/scheduler.h"

/* A VLA is rounded up, so that a new size seldom means new code. */
enum {
    PRIVATE_LIMIT = 64 << 10,
    SMALLEST_VLA = 1 << 10
};

static bool fix_size(scheduler *s, ir_array *array)
{
    ir_expr *bytes = ((array_facts *)ir_get(&s->facts->arrays, array))->after;
    /* Where a group is one work-item, its local memory is private too, and is not on a stack. */
    int64_t spare = s->target->gpu_schedules ? 0 : (int64_t)s->target->local_memory_bytes / 4;
    int64_t room = bytes->op == IR_CONST ? bytes->value.i : SMALLEST_VLA;
    while (room < glance(s->known, bytes) && room < INT64_MAX / 8)
        room *= 8;
    if (room > PRIVATE_LIMIT)
        ir_insert(s->module, &s->large_arrays, array);
    if (room > PRIVATE_LIMIT && room > spare) {
        holds(s->known, ir_lt(ir_like(bytes, room / 8), bytes));
        return false;
    }
    holds(s->known, ir_le(bytes, ir_like(bytes, room)));
    array->bytes = room > array->align ? room : array->align;
    if (room > PRIVATE_LIMIT)
        array->space = IR_LOCAL;
    return true;
}

void size_private_arrays(scheduler *s)
{
    IR_EACH_NESTED (stmt, s->program.host->body)
        if (stmt->kind == IR_DECLARE)
            stmt->value = NULL;
    IR_EACH (entry, s->facts->arrays.entries) {
        array_facts *facts = entry.value;
        ir_array *array = facts->array;
        if (array->space == IR_PRIVATE && !fix_size(s, array)) {
            array->space = IR_GLOBAL;
            IR_PUSH(s->module, &s->program.scratches, (scratch){.array = array, .bytes = facts->after});
        }
    }
    IR_EACH (entry, s->facts->loops.entries) {
        loop_facts *facts = entry.value;
        IR_EACH_NESTED (stmt, ((ir_stmt *)entry.key)->body) {
            if (stmt->kind != IR_DECLARE || stmt->array->space != IR_GLOBAL || !facts->is_parallel)
                continue;
            facts->is_parallel = false;
            facts->obstacle = ir_format(
                s->module, "the array '%s' is too large for each work-item to have one", stmt->array->name);
        }
    }
}
