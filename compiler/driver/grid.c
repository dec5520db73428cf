#include "compiler/driver/grid.h"

#include <inttypes.h>
#include <sys/param.h>

#include "compiler/driver/task.h"

/* A core runs a group's work-items in turn, so it could take any number. */
enum {
    USUAL_GROUP_ITEMS = 256,
    MOST_ITEMS_ON_A_CORE = 1 << 16
};

void add_grid_inputs(normal_task *task)
{
    ir_module *module = task->function->module;
    static const char *const names[] = {"global_size", "local_size", "global_offset"};
    for (int i = 0; i < GRID_INPUTS && task->context; i++)
        IR_PUSH(module, &task->inputs,
                (input){.name = names[i / 3],
                        .source = INPUT_GRID,
                        .index = i,
                        .value = ir_var(module, IR_I32, names[i / 3])});
}

jit_status resolve_grid(const jit_options *options, int32_t numbers[GRID_INPUTS], jit_error *error)
{
    const jit_grid *grid = &options->grid;
    const jit_target *target = options->target;
    if (!grid->global[0] && !grid->global[1] && !grid->global[2])
        return jit_fail(error, JIT_BAD_ARGUMENT,
                        "it takes a tornado_context, so it needs a grid: see tornado_plan_with_grid");
    bool has_local = grid->local[0] || grid->local[1] || grid->local[2];
    /* A group of any shape is launched along the first axis. */
    uint64_t most = target->gpu_schedules ? MIN(target->max_group_items, target->max_local_size[0])
                                          : MOST_ITEMS_ON_A_CORE,
             items = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t global = grid->global[axis] ?: 1, local = grid->local[axis] ?: 1,
                 offset = grid->offset[axis];
        if (global > INT32_MAX || offset > INT32_MAX - global)
            return jit_fail(error, JIT_BAD_ARGUMENT, "the grid's ids on axis %d pass %d, the largest int",
                            axis, INT32_MAX);
        if (!has_local) {
            local = (most < USUAL_GROUP_ITEMS ? most : USUAL_GROUP_ITEMS) / items;
            local = axis == 0 && grid->global[1] > 1 && local > 32 ? 32 : local;
            while (global % local != 0)
                local--;
        }
        if (global % local != 0)
            return jit_fail(error, JIT_BAD_ARGUMENT,
                            "the grid's local size %" PRIu64 " doesn't divide its global size %" PRIu64
                            " on axis %d",
                            local, global, axis);
        items *= local;
        if (items > most)
            return jit_fail(error, JIT_BAD_ARGUMENT,
                            "the grid's work-groups have more than the %" PRIu64 " work-items that %s allows",
                            most, target->name);
        numbers[GRID_GLOBAL + axis] = (int32_t)global;
        numbers[GRID_LOCAL + axis] = (int32_t)local;
        numbers[GRID_OFFSET + axis] = (int32_t)offset;
    }
    return JIT_OK;
}

static ir_expr *grid_input(const normal_task *task, int number)
{
    return task->inputs.items[task->inputs.count - GRID_INPUTS + number].value;
}

static bool knows_its_group(const normal_task *task)
{
    ir_map read = ir_read_vars(task->function->body);
    const context_vars *context = task->context;
    for (int axis = 0; axis < 3; axis++)
        if (ir_get(&read, context->local_id[axis]) || ir_get(&read, context->group_id[axis]) ||
            ir_get(&read, context->local_size[axis]))
            return true;
    IR_EACH_NESTED (stmt, task->function->body)
        if (stmt->kind == IR_BARRIER || stmt->kind == IR_SUBGROUP ||
            (stmt->array && stmt->array->space == IR_LOCAL))
            return true;
    return false;
}

bool set_grid_sizes(normal_task *task, precondition *known)
{
    ir_module *module = task->function->module;
    if (task->function->result || task->result_array)
        ir_fail(module, IR_UNSUPPORTED,
                "a task with a tornado_context runs once for each work-item, so it can't return a value");
    bool has_groups = knows_its_group(task);
    ir_map sizes = {0};
    for (int axis = 0; axis < 3; axis++) {
        ir_put(module, &sizes, task->context->global_size[axis], grid_input(task, GRID_GLOBAL + axis));
        if (has_groups)
            ir_put(module, &sizes, task->context->local_size[axis],
                   pin(known, grid_input(task, GRID_LOCAL + axis)));
    }
    ir_rewrite(task->function->body, &sizes);
    normalise_again(task);
    return has_groups;
}

/* Returns the counter. An axis of one point needs no loop, except that there must be one. */
static ir_expr *add_loop(precondition *known, ir_list **list, ir_list *loops, const char *name,
                         ir_expr *count, bool is_needed)
{
    if (!is_needed && holds(known, ir_eq(count, ir_like(count, 1))))
        return ir_like(count, 0);
    ir_stmt *loop = ir_for(*list, ir_var(count->module, IR_I32, name), ir_like(count, 0), count);
    ir_append(loops, loop);
    *list = &loop->body;
    return loop->var;
}

grid_loops loop_over_grid(normal_task *task, precondition *known, bool has_groups)
{
    ir_module *module = task->function->module;
    const context_vars *context = task->context;
    ir_list body = task->function->body, *list = &task->function->body;
    *list = (ir_list){0};
    grid_loops loops = {0};
    ir_expr *locals[3], *groups[3];
    for (int axis = 2; axis >= 0; axis--) {
        locals[axis] =
            has_groups ? pin(known, grid_input(task, GRID_LOCAL + axis)) : ir_int(module, IR_I32, 1);
        ir_expr *count = ir_div(grid_input(task, GRID_GLOBAL + axis), locals[axis]);
        groups[axis] = add_loop(known, &list, &loops.groups, "group", count, axis == 0);
    }
    ir_map ids = {0};
    for (int axis = 2; axis >= 0; axis--) {
        ir_expr *item = add_loop(known, &list, &loops.items, "item", locals[axis], has_groups && axis == 0);
        ir_expr *offset = grid_input(task, GRID_OFFSET + axis);
        offset = holds(known, ir_eq(offset, ir_like(offset, 0))) ? ir_like(offset, 0) : offset;
        ir_put(module, &ids, context->group_id[axis], groups[axis]);
        ir_put(module, &ids, context->local_id[axis], item);
        ir_put(module, &ids, context->global_id[axis],
               ir_add(ir_add(ir_mul(groups[axis], locals[axis]), item), offset));
    }
    ir_rewrite(body, &ids);
    *list = body;
    return loops;
}
