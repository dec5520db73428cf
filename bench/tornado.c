/* Tornado as a contender: a plan whose data stays on the device, and tornado_run, which copies each time. */
#include "bench/contender.h"

const char *name_task(bench_run *run, const char *function)
{
    /* Tasks of a graph differ in name, though a function may come twice. */
    if (run->task_count++)
        snprintf(run->task_name, sizeof run->task_name, "%s_%d", function, run->task_count);
    else
        snprintf(run->task_name, sizeof run->task_name, "%s", function);
    return run->task_name;
}

static bool succeeded(contender *self, tornado_status status)
{
    if (status != TORNADO_OK)
        contender_fail(self, tornado_error());
    return status == TORNADO_OK;
}

static tornado_plan *resident_plan(const bench_problem *problem)
{
    bench_run run = {.graph = tornado_graph_new("bench")};
    problem->workload->call(&run, problem->array, problem->size);
    for (int i = 0; i < problem->array_count; i++) {
        if (!problem->layout[i].is_scratch)
            tornado_transfer_to_device(run.graph, TORNADO_FIRST_EXECUTION, problem->array[i]);
        if (problem->layout[i].is_output)
            tornado_transfer_to_host(run.graph, TORNADO_UNDER_DEMAND, problem->array[i]);
    }
    tornado_snapshot *snapshot = tornado_graph_snapshot(run.graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    char task[64];
    snprintf(task, sizeof task, "bench.%s", run.task_name);
    if (problem->workload->is_work_item)
        tornado_plan_with_grid(plan, task, problem->grid);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(run.graph);
    return plan;
}

static void open_plan(contender *self)
{
    tornado_plan *plan = self->state = resident_plan(self->problem);
    if (self->column->kind == &unguarded_kind)
        tornado_plan_without_guards(plan);
    if (self->column->kind == &autotuned_kind)
        tornado_plan_with_autotune(plan);
    if (self->by_device_clock)
        tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    tornado_plan_with_device(plan, tornado_device_find(self->column->device->id));
    succeeded(self, tornado_plan_with_pre_compilation(plan));
}

static double execute_plan(contender *self)
{
    if (!succeeded(self, tornado_plan_execute(self->state)) || !self->by_device_clock)
        return 0;
    return (double)tornado_result_metric(tornado_plan_result(self->state), TORNADO_KERNEL_NS) * 1e-9;
}

static void fetch_outputs(contender *self)
{
    const bench_problem *problem = self->problem;
    for (int i = 0; i < problem->array_count && !self->is_out; i++)
        if (problem->layout[i].is_output)
            succeeded(self,
                      tornado_result_transfer_to_host(tornado_plan_result(self->state), problem->array[i]));
}

static double bytes_beyond_arrays(const contender *self)
{
    return (double)tornado_plan_get_current_device_memory_usage(self->state) - self->of->data_bytes;
}

static void measure_scratch(contender *self)
{
    /* An array may sit in a larger buffer that an earlier case left. Under a limit, each gets its exact size.
     */
    if (bytes_beyond_arrays(self) > 1e6) {
        tornado_plan_with_memory_limit(self->state, "1000GB");
        tornado_plan_free_device_memory(self->state);
        execute_plan(self);
    }
    self->result->scratch_bytes = bytes_beyond_arrays(self);
}

static void close_plan(contender *self)
{
    if (!self->is_out)
        measure_scratch(self);
    tornado_plan_free(self->state);
}

const contender_kind plan_kind = {
    .name = "plan",
    .open = open_plan,
    .run = execute_plan,
    .fetch = fetch_outputs,
    .close = close_plan,
};

const contender_kind unguarded_kind = {
    .name = "unguarded",
    .on = {true, true},
    .for_targets = true,
    .open = open_plan,
    .run = execute_plan,
    .fetch = fetch_outputs,
    .close = close_plan,
};

const contender_kind autotuned_kind = {
    .name = "autotuned",
    .on = {true, true},
    .on_request = true,
    .open = open_plan,
    .run = execute_plan,
    .fetch = fetch_outputs,
    .close = close_plan,
};

bool has_loops(const bench_workload *workload)
{
    return !workload->is_work_item;
}

static double call_tornado_run(contender *self)
{
    const bench_problem *problem = self->problem;
    bench_run run = {0};
    problem->workload->call(&run, problem->array, problem->size);
    succeeded(self, run.status);
    return 0;
}

const contender_kind tornado_run_kind = {
    .name = "tornado_run",
    .on = {true, true},
    .copies = true,
    .suits = has_loops,
    .run = call_tornado_run,
};
