/* Work so small, or so narrow, that the cost of launching it is what counts. */
#include <stdlib.h>
#include <string.h>

#include "bench/duel.h"
#include "bench/raw_cuda.h"

enum {
    TINY_COUNT = 256,
    SMALL_COUNT = 4096,
    CHAIN = 20,
    BLOCK = 256
};

TORNADO_TASK static void scale(const float *x, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = 2 * x[i] + 1;
}

/* Each point needs one from the far end of the step before, so two steps can't be one kernel. */
TORNADO_TASK static void fold(const float *x, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = 0.75F * x[i] - 0.5F * x[n - 1 - i] + 0.25F * x[i / 2];
}

static const char raw_kernels[] =
    "#define KERNEL(name, value) extern \"C\" __global__ void name(const float *x, float *y, int n) \\\n"
    "    { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] = value; }\n"
    "KERNEL(scale, 2 * x[i] + 1)\n"
    "KERNEL(fold, 0.75f * x[i] - 0.5f * x[n - 1 - i] + 0.25f * x[i / 2])\n";

TORNADO_TASK static void solve_by_rows(const float *l, const float *b, float *x, int n)
{
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (TORNADO_PARALLEL int j = 0; j < i; j++)
            sum += l[i * n + j] * x[j];
        x[i] = (b[i] - sum) / l[i * n + i];
    }
}

/* Its matrix is stored by columns. */
TORNADO_TASK static void solve_by_columns(const float *l, const float *b, float *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = b[i];
    for (int j = 0; j < n; j++) {
        x[j] /= l[j * n + j];
        for (TORNADO_PARALLEL int i = j + 1; i < n; i++)
            x[i] -= l[j * n + i] * x[j];
    }
}

typedef void map_task(const float *x, float *y, int n);
typedef void solve_task(const float *l, const float *b, float *x, int n);

/* A task that goes from `x` to `y`, and then back and forth between `y` and `z`. */
typedef struct chain {
    map_task *task;
    int length, n;
    float *arrays[3], *expected;
    cuda_function kernel;
    cuda_address buffers[3];
} chain;

static int output_of(int link)
{
    return link < 0 ? 0 : 1 + link % 2;
}

static void call_chain(void *context)
{
    const chain *c = context;
    for (int i = 0; i < c->length; i++)
        c->task(c->arrays[output_of(i - 1)], c->arrays[output_of(i)], c->n);
}

static void launch_chain(void *context)
{
    chain *c = context;
    for (int i = 0; i < c->length; i++)
        raw_launch(c->kernel, 1, c->n, BLOCK, &c->buffers[output_of(i - 1)], &c->buffers[output_of(i)],
                   &c->n);
    raw_wait();
}

static void copy_and_launch(void *context)
{
    chain *c = context;
    raw_upload(c->buffers[0], c->arrays[0], c->n * sizeof(float));
    raw_launch(c->kernel, 1, c->n, BLOCK, &c->buffers[0], &c->buffers[1], &c->n);
    raw_download(c->arrays[1], c->buffers[1], c->n * sizeof(float));
    raw_wait();
}

static void run_task(void *context)
{
    const chain *c = context;
    duel_require(tornado_run(c->task, c->arrays[0], c->arrays[1], c->n));
}

static float *chain_output(const chain *c)
{
    return c->arrays[output_of(c->length - 1)];
}

/* Leaves the output ready for the next contender. */
static void check_chain(const chain *c, const char *who)
{
    duel_check(who, chain_output(c), c->expected, c->n, 1e-4F);
    tornado_array_clear(chain_output(c));
}

static chain new_chain(map_task *task, const char *name, int length, int n)
{
    chain c = {task, length, n, .expected = duel_floats(n, 0)};
    c.kernel = duel_is_on("ptx") ? raw_kernel(name) : NULL;
    for (int i = 0; i < COUNT_OF(c.arrays); i++) {
        c.arrays[i] = duel_floats(n, 1);
        c.buffers[i] = c.kernel ? raw_buffer(c.arrays[i], n * sizeof(float)) : 0;
    }
    call_chain(&c);
    memcpy(c.expected, chain_output(&c), n * sizeof(float));
    tornado_array_clear(chain_output(&c));
    return c;
}

static double time_plan(const chain *c, bool replays)
{
    tornado_graph *graph = tornado_graph_new("chain");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, c->arrays[0]);
    for (int i = 0; i < c->length; i++) {
        char *name = bench_format("link_%d", i);
        tornado_task(graph, name, c->task, c->arrays[output_of(i - 1)], c->arrays[output_of(i)], c->n);
        free(name);
    }
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, chain_output(c));
    tornado_plan *plan = duel_plan(graph);
    if (!replays)
        tornado_plan_without_replay(plan);
    double seconds = duel_seconds(duel_execute, plan);
    duel_require(tornado_result_transfer_to_host(tornado_plan_result(plan), chain_output(c)));
    check_chain(c, "the plan");
    tornado_plan_free(plan);
    return seconds;
}

static double time_on_host(duel_run *run, chain *c, const char *who)
{
    double seconds = duel_seconds(run, c);
    check_chain(c, who);
    return seconds;
}

static double time_launches(chain *c)
{
    double seconds = duel_seconds(launch_chain, c);
    raw_download(chain_output(c), c->buffers[output_of(c->length - 1)], c->n * sizeof(float));
    raw_wait();
    check_chain(c, "the raw launches");
    return seconds;
}

static void measure_chain(void)
{
    chain c = new_chain(fold, "fold", CHAIN, SMALL_COUNT);
    double seconds = time_plan(&c, true);
    if (c.kernel)
        duel_print_ratio("20 small dependent tasks", seconds, "20 launches and a wait", time_launches(&c), 2);
    duel_print_ratio("20 small dependent tasks", seconds, "the same without replay", time_plan(&c, false), 0);
}

static void measure_tiny(void)
{
    chain c = new_chain(scale, "scale", 1, TINY_COUNT);
    const char *resident = "one tiny task, data resident", *copied = "one tiny task, by tornado_run";
    double by_plan = time_plan(&c, true), by_run = time_on_host(run_task, &c, "tornado_run");
    if (c.kernel) {
        duel_print_margin(resident, by_plan, "a launch and a wait", time_launches(&c), 2e-6);
        duel_print_margin(copied, by_run, "copies and a launch",
                          time_on_host(copy_and_launch, &c, "the raw copies"), 5e-6);
        return;
    }
    double direct = time_on_host(call_chain, &c, "the direct call"), margin = duel_is_on("cpu") ? 1e-6 : 0;
    duel_print_margin(resident, by_plan, "the direct call", direct, margin);
    duel_print_margin(copied, by_run, "the direct call", direct, margin);
}

typedef struct triangle {
    solve_task *task;
    float *l, *b, *x;
    int n;
} triangle;

static void call_solve(void *context)
{
    const triangle *t = context;
    t->task(t->l, t->b, t->x, t->n);
}

static void measure_solve(const char *work, solve_task *task)
{
    int n = duel_is_tiny() ? 37 : 2000;
    triangle t = {task, duel_floats((size_t)n * n, 1 / sqrtf((float)n)), duel_floats(n, 1), duel_floats(n, 0),
                  n};
    for (int i = 0; i < n; i++)
        t.l[i * n + i] += 2;
    float *x = duel_floats(n, 0);
    tornado_graph *graph = tornado_graph_new("solve");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, t.l, t.b);
    tornado_task(graph, "solve", task, t.l, t.b, x, n);
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, x);
    tornado_plan *plan = duel_plan(graph);
    double seconds = duel_seconds(duel_execute, plan), direct = duel_seconds(call_solve, &t);
    duel_require(tornado_result_transfer_to_host(tornado_plan_result(plan), x));
    duel_check(work, x, t.x, n, 1e-4F);
    duel_print_ratio(work, seconds, "the direct call", direct, duel_is_on("ptx"));
    tornado_plan_free(plan);
}

int main(int argc, char **argv)
{
    duel_read_arguments(argc, argv);
    if (duel_is_on("ptx"))
        raw_open(raw_kernels);
    if (duel_wants("chain"))
        measure_chain();
    if (duel_wants("task"))
        measure_tiny();
    if (duel_wants("rows"))
        measure_solve("a triangular solve, by rows", solve_by_rows);
    if (duel_wants("columns"))
        measure_solve("a triangular solve, by columns", solve_by_columns);
    return duel_status();
}
