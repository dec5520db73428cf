/* A local array in a parallel loop is needed once for each work-item, so it must have a fixed, modest size.
 * One that has none becomes scratch, with a share for each iteration that may run at once. The loop then
 * takes so many iterations at a time. */
#include "compiler/schedule/nest.h"

/* A VLA is rounded up, so that a new size seldom means new code. A GPU's driver reserves a work-item's arrays
 * for as many work-items as the device can hold, which comes to gigabytes. */
enum {
    PRIVATE_LIMIT = 64 << 10,
    PRIVATE_LIMIT_ON_GPU = 8 << 10,
    SMALLEST_VLA = 1 << 10,
    SHARES_BYTES = 256 << 20,
    SHARE_ALIGN = 128
};

static bool fix_size(scheduler *s, ir_array *array, int64_t limit)
{
    ir_expr *bytes = array_facts_of(s->facts, array)->after;
    /* Where a group is one work-item, its local memory is private too, and is not on a stack. */
    int64_t spare = s->target->gpu_schedules ? 0 : (int64_t)s->target->local_memory_bytes / 4;
    int64_t room = bytes->op == IR_CONST ? bytes->value.i : SMALLEST_VLA;
    while (room < glance(s->known, bytes) && room < INT64_MAX / 8)
        room *= 8;
    if (room > PRIVATE_LIMIT)
        ir_insert(s->module, &s->large_arrays, array);
    if (room > limit && room > spare) {
        holds(s->known, ir_lt(ir_like(bytes, room / 8), bytes));
        return false;
    }
    holds(s->known, ir_le(bytes, ir_like(bytes, room)));
    array->bytes = room > array->align ? room : array->align;
    if (room > PRIVATE_LIMIT)
        array->space = IR_LOCAL;
    return true;
}

void size_private_arrays(scheduler *s, bool has_context)
{
    IR_EACH_NESTED (stmt, s->program.host->body)
        if (stmt->kind == IR_DECLARE)
            stmt->value = NULL;
    int64_t limit = s->target->gpu_schedules && !has_context ? PRIVATE_LIMIT_ON_GPU : PRIVATE_LIMIT;
    IR_EACH (entry, s->facts->arrays.entries) {
        array_facts *facts = entry.value;
        ir_array *array = facts->array;
        if (array->space == IR_PRIVATE && !fix_size(s, array, limit)) {
            array->space = IR_GLOBAL;
            IR_PUSH(s->module, &s->program.scratches, (scratch){.array = array, .bytes = facts->after});
        }
    }
}

static ir_arrays large_arrays_in(ir_list list)
{
    ir_arrays arrays = {0};
    IR_EACH_NESTED (stmt, list)
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_GLOBAL)
            IR_PUSH(stmt->module, &arrays, stmt->array);
    return arrays;
}

static ir_expr *share_bytes(scheduler *s, const ir_array *array)
{
    ir_expr *bytes = array_facts_of(s->facts, array)->after;
    return ir_times(divide_up(ir_max(bytes, ir_like(bytes, 1)), ir_like(bytes, SHARE_ALIGN)), SHARE_ALIGN);
}

/* Without its declaration, it is like any other array to the schedules. */
static void move_to_share(ir_list *list, const ir_array *array, ir_expr *share)
{
    ir_list kept = {0};
    IR_EACH (stmt, *list) {
        if (stmt->array == array && stmt->kind == IR_DECLARE)
            continue;
        if (stmt->array == array)
            stmt->offset = ir_add(share, stmt->offset);
        move_to_share(&stmt->body, array, share);
        move_to_share(&stmt->otherwise, array, share);
        ir_append(&kept, stmt);
    }
    *list = kept;
}

static void give_shares(scheduler *s, ir_stmt *loop, ir_list *out)
{
    ir_arrays arrays = large_arrays_in(loop->body);
    axis whole = axis_of(loop);
    ir_expr *bytes = ir_like(whole.count, 0);
    IR_EACH (array, arrays)
        bytes = ir_add(bytes, share_bytes(s, array));
    ir_expr *shares = ir_div(ir_like(bytes, SHARES_BYTES), bytes);
    shares =
        ir_max(is_known(s->known, whole.count) ? ir_min(shares, whole.count) : shares, ir_like(bytes, 1));

    ir_stmt *turns =
        ir_for(out, ir_var(s->module, IR_I64, "turn"), ir_like(bytes, 0), divide_up(whole.count, shares));
    ir_expr *first = ir_add(whole.lower, ir_mul(turns->var, shares));
    loop->lower = ir_cast(loop->var->type, first);
    loop->upper = ir_cast(loop->var->type, ir_min(ir_add(first, shares), axis_upper(&whole)));
    ir_append(&turns->body, loop);
    IR_EACH (array, arrays) {
        ir_expr *share = ir_mul(ir_sub(ir_cast(IR_I64, loop->var), first), share_bytes(s, array));
        move_to_share(&loop->body, array, share);
        span all = {ir_like(bytes, 0), ir_mul(shares, share_bytes(s, array))};
        array_facts *facts = array_facts_of(s->facts, array);
        facts->read = facts->written = all;
        for (int i = 0; i < s->program.scratches.count; i++)
            if (s->program.scratches.items[i].array == array)
                s->program.scratches.items[i].bytes = all.end;
        ir_note_change(loop,
                       ir_format(s->module, "each iteration has a share of scratch for '%s'", array->name));
    }
}

/* Whether a parallel loop inside has all of the arrays, and more iterations. */
static bool has_better_inside(scheduler *s, ir_stmt *loop)
{
    IR_EACH_NESTED (inner, loop->body)
        if (parallel_facts(s->facts, inner) &&
            large_arrays_in(inner->body).count == large_arrays_in(loop->body).count &&
            guess(s->known, ir_lt(axis_of(loop).count, axis_of(inner).count), false))
            return true;
    return false;
}

static void share_within(scheduler *s, ir_list *list, bool is_shared)
{
    ir_list out = {0};
    IR_EACH (stmt, *list) {
        loop_facts *facts = ir_get(&s->facts->loops, stmt);
        ir_arrays arrays = facts && facts->is_parallel ? large_arrays_in(stmt->body) : (ir_arrays){0};
        bool shares = arrays.count && !is_shared && !has_better_inside(s, stmt);
        share_within(s, &stmt->body, is_shared || shares);
        share_within(s, &stmt->otherwise, is_shared);
        if (shares) {
            give_shares(s, stmt, &out);
            continue;
        }
        if (arrays.count) {
            facts->is_parallel = false;
            facts->obstacle = ir_format(s->module, "the array '%s' is too large for two loops to share out",
                                        arrays.items[0]->name);
        }
        ir_append(&out, stmt);
    }
    *list = out;
}

void share_large_arrays(scheduler *s)
{
    share_within(s, &s->program.host->body, false);
}
