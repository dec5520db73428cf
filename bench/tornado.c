/* Tornado as a contender: a plan whose data stays on the device, and tornado_run, which copies each time. */
#include <stdio.h>

#include "bench/bench.h"

typedef struct tornado_contender {
    bench_trial *trial;
    bench_row *row;
    tornado_plan *plan;
} tornado_contender;

static bool succeeded(const tornado_contender *self, tornado_status status)
{
    if (status != TORNADO_OK)
        trial_fail(self->trial, self->row->name, tornado_error());
    return status == TORNADO_OK;
}

static double execute_plan(void *context)
{
    tornado_contender *self = context;
    if (!succeeded(self, tornado_plan_execute(self->plan)))
        return -1;
    return (double)tornado_result_metric(tornado_plan_result(self->plan), TORNADO_KERNEL_NS) * 1e-9;
}

static bool fetch_output(void *context)
{
    tornado_contender *self = context;
    return succeeded(
        self, tornado_result_transfer_to_host(tornado_plan_result(self->plan), self->trial->problem.output));
}

static tornado_plan *resident_plan(const bench_problem *problem)
{
    tornado_graph *graph = tornado_graph_new("bench");
    for (int i = 0; i < problem->array_count; i++)
        tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, problem->arrays[i].host);
    problem->workload->call(problem, graph);
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, problem->output);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    char task[64];
    snprintf(task, sizeof task, "bench.%s", problem->workload->name);
    if (problem->workload->is_work_item)
        tornado_plan_with_grid(plan, task, problem->grid);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return plan;
}

static bench_row *add_row(bench_trial *trial, const char *kind, const tornado_device *device)
{
    const tornado_device_info *info = tornado_device_get_info(device);
    char name[sizeof trial->rows->name];
    snprintf(name, sizeof name, "%s %s", kind, info->id);
    bench_row *row = trial_add_row(trial, name, info->kind == TORNADO_DEVICE_GPU);
    snprintf(row->note, sizeof row->note, "%s", info->name);
    return row;
}

static void measure_resident(bench_trial *trial, bench_row *row, tornado_device *device, bool has_guards)
{
    tornado_contender self = {trial, row, resident_plan(&trial->problem)};
    if (!has_guards)
        tornado_plan_without_guards(self.plan);
    tornado_plan_with_device(self.plan, device);
    bench_contender contender = {&self, execute_plan, fetch_output};
    /* The profiler costs host time, so the two clocks are read in separate runs. */
    if (trial_measure(trial, self.row, &contender)) {
        tornado_plan_with_profiler(self.plan, TORNADO_PROFILER_SILENT);
        trial_time(trial, &contender, NULL, &self.row->device_time);
    }
    tornado_plan_free(self.plan);
}

void measure_plan(bench_trial *trial, tornado_device *device)
{
    measure_resident(trial, add_row(trial, "plan", device), device, true);
}

void measure_unguarded(bench_trial *trial, tornado_device *device)
{
    bench_row *row = add_row(trial, "", device);
    snprintf(row->name, sizeof row->name, "unguarded");
    snprintf(row->note, sizeof row->note, "the plan on %s, without guards",
             tornado_device_get_info(device)->id);
    measure_resident(trial, row, device, false);
}

static double call_tornado_run(void *context)
{
    tornado_contender *self = context;
    const bench_problem *problem = &self->trial->problem;
    return succeeded(self, problem->workload->call(problem, NULL)) ? 0 : -1;
}

void measure_tornado_run(bench_trial *trial, tornado_device *default_device)
{
    tornado_contender self = {.trial = trial, .row = add_row(trial, "tornado_run", default_device)};
    snprintf(self.row->note, sizeof self.row->note, "with its copies");
    trial_measure(trial, self.row, &(bench_contender){&self, call_tornado_run, NULL});
}
