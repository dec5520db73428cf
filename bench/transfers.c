/* Times saxpy with its arrays copied in and out at each run, through a plan and through tornado_run. The
 * baseline is what a CUDA program does: malloc, cudaMemcpy and a kernel. Rows are named by their power of 2.
 */
#include <stdlib.h>

#include "bench/duel.h"
#include "bench/raw_cuda.h"

enum {
    SMALLEST = 10,
    LARGEST = 26,
    BLOCK = 256,
    TARGET = 4
};

TORNADO_TASK static void saxpy(float a, const float *x, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

static const char kernel[] =
    "extern \"C\" __global__ void saxpy(float a, const float *x, float *y, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) y[i] = a * x[i] + y[i];\n"
    "}\n";

typedef struct trial {
    int n;
    float *x, *y;
    void (*way)(struct trial *t);
    int runs;
    double first_seconds;
    tornado_plan *plan;
    cuda_function kernel;
    cuda_address device_x, device_y;
} trial;

static void by_cuda(trial *t)
{
    size_t bytes = t->n * sizeof(float);
    raw_upload(t->device_x, t->x, bytes);
    raw_upload(t->device_y, t->y, bytes);
    raw_launch(t->kernel, 1, t->n, BLOCK, &(float){2}, &t->device_x, &t->device_y, &t->n);
    raw_download(t->y, t->device_y, bytes);
    raw_wait();
}

static void by_plan(trial *t)
{
    duel_execute(t->plan);
}

static void by_call(trial *t)
{
    duel_require(tornado_run(saxpy, 2, t->x, t->y, t->n));
}

static void run(void *context)
{
    trial *t = context;
    double start = bench_clock();
    t->way(t);
    if (t->runs++ == 0)
        t->first_seconds = bench_clock() - start;
}

/* The numbers stay whole and small, so each result is exact. */
static double measure(trial *t)
{
    if (!t->x || !t->y)
        bench_die("no memory for the arrays");
    for (int i = 0; i < t->n; i++) {
        t->x[i] = (float)(i % 61);
        t->y[i] = (float)(i >> 6);
    }
    double seconds = duel_seconds(run, t);
    for (int i = 0; i < t->n; i++)
        if (t->y[i] != (float)((i >> 6) + 2 * t->runs * (i % 61)))
            bench_die("element %d of %d is wrong: %g", i, t->n, t->y[i]);
    return seconds;
}

static double time_baseline(int n)
{
    size_t bytes = n * sizeof(float);
    trial t = {n,
               malloc(bytes),
               malloc(bytes),
               by_cuda,
               .kernel = raw_kernel("saxpy"),
               .device_x = raw_buffer(NULL, bytes),
               .device_y = raw_buffer(NULL, bytes)};
    double seconds = measure(&t);
    raw_free(t.device_x);
    raw_free(t.device_y);
    free(t.x);
    free(t.y);
    return seconds;
}

/* `baseline` is 0 if there is none. */
static void print_rows(int power, const char *name, void (*way)(trial *t), double baseline)
{
    int n = 1 << power;
    trial t = {n, tornado_array_new(float, n), tornado_array_new(float, n), .way = way};
    tornado_graph *graph = tornado_graph_new("bench");
    tornado_task(graph, "saxpy", saxpy, 2, t.x, t.y, n);
    t.plan = duel_plan(graph);
    double seconds = measure(&t);
    char *work = bench_format("2^%d, %s (first: %.0f)", power, name, t.first_seconds * 1e6);
    if (baseline > 0)
        duel_print_ratio(work, seconds, "malloc, cudaMemcpy, kernel", baseline,
                         power == LARGEST ? TARGET : 0);
    else
        printf("%-36s %10.2f\n", work, seconds * 1e6);
    fflush(stdout);
    free(work);
    tornado_plan_free(t.plan);
    tornado_array_free(t.x);
    tornado_array_free(t.y);
}

int main(int argc, char **argv)
{
    duel_read_arguments(argc, argv);
    if (duel_is_on("ptx"))
        raw_open(kernel);
    for (int power = SMALLEST; power <= (duel_is_tiny() ? SMALLEST : LARGEST); power += 2) {
        char name[16];
        snprintf(name, sizeof name, "%d", power);
        if (!duel_wants(name))
            continue;
        double baseline = duel_is_on("ptx") ? time_baseline(1 << power) : 0;
        print_rows(power, "plan", by_plan, baseline);
        print_rows(power, "tornado_run", by_call, baseline);
    }
    return duel_status();
}
