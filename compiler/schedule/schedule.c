#include "compiler/schedule/scheduler.h"

ir_array *new_scratch(scheduler *s, const char *name, ir_expr *bytes)
{
    ir_array *array = ir_array_new(s->module, IR_GLOBAL, name, 0, 16);
    IR_PUSH(s->module, &s->program.scratches, (scratch){.array = array, .bytes = bytes});
    return array;
}

ir_function *new_kernel(scheduler *s, ir_list *host, ir_expr *groups, int group_items)
{
    ir_stmt *launch = ir_emit(s->module, host, IR_LAUNCH);
    launch->callee = ir_function_new(s->module, NULL);
    launch->callee->local_size[0] = group_items;
    launch->groups[0] = groups;
    launch->groups[1] = launch->groups[2] = ir_i64(s->module, 1);
    return launch->callee;
}

int turn_of(scheduler *s, jit_knob knob)
{
    s->program.knobs |= 1U << knob;
    return s->options->tuning.turns[knob];
}

int turned(scheduler *s, jit_knob knob, int size)
{
    int turns = turn_of(s, knob);
    return turns >= 0 ? size << turns : size >> -turns ?: 1;
}

program schedule(const normal_task *task, task_facts *facts, precondition *known,
                 const schedule_options *options)
{
    ir_function *host = task->function;
    scheduler s = {.module = host->module,
                   .target = options->target,
                   .options = options,
                   .known = known,
                   .facts = facts,
                   .program.host = host,
                   .failure = ir_emit(host->module, &(ir_list){0}, IR_BLOCK)};
    ir_array *own_arrays[] = {task->result_array, task->null_array, task->carry_array};
    for (int i = 0; i < 3; i++)
        if (own_arrays[i])
            IR_PUSH(s.module, &s.program.scratches,
                    (scratch){.array = own_arrays[i], .bytes = ir_i64(s.module, own_arrays[i]->bytes)});

    size_private_arrays(&s, task->context != NULL);
    locate_rows(&s, &host->body, task->tables.directory);
    insert_guards(&s, &host->body);
    share_large_arrays(&s);
    if (task->context)
        launch_work_items(&s, &options->grid);
    else
        launch_parallel_loops(&s, &host->body);
    ir_extend(&s.limit_setup, host->body);
    host->body = s.limit_setup;
    launch_serial_code(&s);
    finish_kernels(&s);
    return s.program;
}
