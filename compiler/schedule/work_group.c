/* Launches a task that is written as one work-item. The user has said that work-items are independent. */
#include "compiler/schedule/work_group.h"

#include <inttypes.h>

static void emulate_subgroup(const work_group *g, const ir_stmt *stmt, ir_array *shared, ir_list *list)
{
    ir_type type = stmt->value->type;
    ir_store(list, shared, element_offset(g->item, type), stmt->value);
    ir_expr *first = ir_and(g->item, ir_like(g->item, -IR_SUBGROUP_ITEMS));
    ir_expr *lanes = ir_min(ir_sub(ir_like(first, g->size), first), ir_like(first, IR_SUBGROUP_ITEMS));
    ir_emit(stmt->module, list, IR_BARRIER);
    if (stmt->subgroup == IR_SUBGROUP_SUM) {
        ir_load(list, stmt->var, shared, element_offset(first, type));
        ir_stmt *others = ir_for(list, ir_var(stmt->module, IR_I32, "lane"), ir_like(first, 1), lanes);
        ir_expr *value = ir_var(stmt->module, type, "value");
        ir_load(&others->body, value, shared, element_offset(ir_add(first, others->var), type));
        ir_assign(&others->body, stmt->var, ir_add(stmt->var, value));
    } else {
        ir_expr *lane = ir_cast(IR_I64, stmt->other), *own = ir_cast(IR_I64, ir_sub(g->item, first));
        lane = stmt->subgroup == IR_SUBGROUP_SHUFFLE_DOWN ? ir_add(own, lane) : lane;
        ir_expr *exists =
            ir_and(ir_le(ir_like(stmt->other, 0), stmt->other), ir_lt(lane, ir_cast(IR_I64, lanes)));
        ir_load(list, stmt->var, shared,
                element_offset(ir_add(ir_cast(IR_I64, first), ir_select(exists, lane, own)), type));
    }
    ir_emit(stmt->module, list, IR_BARRIER);
}

static void emulate_within(const work_group *g, ir_list *list, ir_array **shared, ir_list *declarations)
{
    ir_list emulated = {0};
    IR_EACH (stmt, *list) {
        emulate_within(g, &stmt->body, shared, declarations);
        emulate_within(g, &stmt->otherwise, shared, declarations);
        if (stmt->kind != IR_SUBGROUP) {
            ir_append(&emulated, stmt);
            continue;
        }
        ir_array **array = &shared[stmt->var->type];
        if (!*array)
            *array =
                new_arrays_for((ir_exprs){.items = &stmt->var, .count = 1}, declarations, IR_LOCAL, g->size)
                    .items[0];
        emulate_subgroup(g, stmt, *array, &emulated);
    }
    *list = emulated;
}

void emulate_subgroups(scheduler *s, work_group *g)
{
    if (s->target->gpu_schedules && s->target->dialect == JIT_CUDA_C &&
        s->target->subgroup_size == IR_SUBGROUP_ITEMS)
        return;
    ir_list body = {0};
    emulate_within(g, &g->body, (ir_array *[IR_SCALAR_COUNT]){0}, &body);
    ir_extend(&body, g->body);
    g->body = body;
}

static void check_memory(const scheduler *s, ir_list body)
{
    ir_map counted = {0};
    uint64_t bytes = 0;
    IR_EACH_NESTED (stmt, body)
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_LOCAL &&
            ir_insert(s->module, &counted, stmt->array))
            bytes += stmt->array->bytes;
    if (bytes > s->target->local_memory_bytes)
        ir_fail(s->module, IR_UNSUPPORTED,
                "a work-group needs %" PRIu64 " bytes of local memory, and %s has %" PRIu64, bytes,
                s->target->name, s->target->local_memory_bytes);
}

static int axes_of(ir_list loops, axis *axes)
{
    for (int i = 0; i < loops.count; i++)
        axes[i] = axis_of(loops.items[i]);
    return loops.count;
}

static void launch_on_gpu(scheduler *s, const work_group *g, ir_list group_loops, ir_list *host)
{
    axis groups[3];
    int count = axes_of(group_loops, groups);
    ir_list *body = &new_kernel(s, host, count_points(s, groups, count), g->size)->body;
    locate_group(s, body, groups, count);
    locate_point(body, ir_cast(IR_U32, ir_position(s->module, IR_LOCAL_ID, 0)), g->axes, g->axis_count);
    ir_extend(body, g->body);
    check_memory(s, *body);
}

void launch_work_items(scheduler *s, const grid_loops *loops)
{
    IR_EACH_NESTED (stmt, s->program.host->body)
        if (stmt->kind == IR_DECLARE && ir_get(&s->large_arrays, stmt->array))
            ir_fail(s->module, IR_UNSUPPORTED,
                    "%s:%d: the array '%s' is too large for each work-item to have one", stmt->at.file,
                    stmt->at.line, stmt->array->name);
    if (loops->items.count) {
        work_group g = {.size = 1, .item = ir_int(s->module, IR_I32, 0), .body = ir_last(loops->items)->body};
        g.axis_count = axes_of(loops->items, g.axes);
        IR_EACH (loop, loops->items) {
            g.size *= (int)loop->upper->value.i;
            g.item = ir_add(ir_mul(g.item, loop->upper), loop->var);
        }
        emulate_subgroups(s, &g);
        converge_barriers(s, &g);
        if (s->target->gpu_schedules) {
            s->program.host->body = (ir_list){0};
            launch_on_gpu(s, &g, loops->groups, &s->program.host->body);
            return;
        }
        ir_stmt *innermost = ir_last(loops->groups);
        innermost->body = split_at_barriers(s, &g);
        check_memory(s, innermost->body);
    }
    loop_facts *independent = IR_NEW(s->module, loop_facts);
    independent->is_parallel = true;
    IR_EACH (loop, loops->groups)
        ir_put(s->module, &s->facts->loops, loop, independent);
    launch_parallel_loops(s, &s->program.host->body);
}
