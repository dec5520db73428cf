/* The steps of scheduling, in order. */
#include "compiler/schedule/scheduler.h"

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
