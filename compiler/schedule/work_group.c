/* Launches a task that is written as one work-item. The user has said that work-items are independent. */
#include "compiler/schedule/work_group.h"

#include <inttypes.h>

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
