/* Times one token of a decoder, at a new position each time, and tells where the time goes. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "bench/decoder/model.h"
#include "bench/decoder/tasks.h"
#include "bench/duel.h"
#include "bench/embedded.h"
#include "bench/raw_cuda.h"

EMBED(direct_source, BENCH_FOLDER "/decoder/direct.cu");

static const model_shape LARGE_SHAPE = {18, 32, 64, 5632, 32000, 1024}, TINY_SHAPE = {2, 3, 8, 40, 50, 32};
static const int BLOCKS[] = {32, 64, 256};
static const float TOLERANCE = 1e-3F;

/* The checked position is before all the timed ones, so its result doesn't depend on how many ran. */
typedef struct decoder {
    model model;
    int checked_position, moves;
    float *expected;
    tornado_plan *plan;

    cuda_function kernels[KINDS];
    cuda_address buffers[MAX_TENSORS];
    int block;
} decoder;

static const tensor *logits_of(const decoder *d)
{
    return &d->model.tensors[d->model.logits];
}

static void move_on(decoder *d)
{
    model_move_to(&d->model, d->checked_position + 1 + d->moves++ % (d->model.shape.context / 4));
}

static void check(const decoder *d, const char *who)
{
    duel_check(who, logits_of(d)->array, d->expected, logits_of(d)->count, TOLERANCE);
    tornado_array_clear(logits_of(d)->array);
}

/* Adds the tasks to `graph`, or without one, calls them. */
static void go_through(const model *m, tornado_graph *graph)
{
    for (const operation *o = m->operations; o < m->operations + m->operation_count; o++) {
        float *p[MAX_POINTERS];
        const int *n = o->integers;
        model_arrays(m, o, p);
#define AS_CASE(task, ...)                                                                                   \
    case KIND_##task:                                                                                        \
        graph ? duel_require(tornado_task(graph, strchr(o->name, '.') + 1, task, __VA_ARGS__))               \
              : task(__VA_ARGS__);                                                                           \
        break;
        switch (o->kind) {
            DECODER_TASKS(AS_CASE)
        case KINDS:
            break;
        }
    }
}

/* Tornado */

static void execute(decoder *d)
{
    const model *m = &d->model;
    for (const operation *o = m->operations; o < m->operations + m->operation_count; o++)
        if (o->takes_position)
            tornado_plan_set_arg(d->plan, o->name, o->tensor_count + o->integer_count - 1,
                                 o->integers[o->integer_count - 1]);
    duel_execute(d->plan);
}

static void execute_next(void *context)
{
    move_on(context);
    execute(context);
}

static void make_plan(decoder *d)
{
    const model *m = &d->model;
    tornado_graph *graph = tornado_graph_new("decoder");
    for (const tensor *t = m->tensors; t < m->tensors + m->tensor_count; t++)
        if (t->stays)
            tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, t->array);
    go_through(m, graph);
    for (const tensor *t = m->tensors; t < m->tensors + m->tensor_count; t++)
        if (t->stays)
            tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, t->array);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, logits_of(d)->array);
    d->plan = duel_plan(graph);
}

static double time_plan(decoder *d)
{
    double seconds = duel_seconds(execute_next, d);
    model_move_to(&d->model, d->checked_position);
    execute(d);
    check(d, "the plan");
    return seconds;
}

/* Sums the tasks whose names differ only after the '@'. */
static json_t *sum_by_kind(json_t *graph)
{
    json_t *sums = json_object(), *task;
    const char *name;
    json_object_foreach(graph, name, task)
    {
        const char *ns = json_string_value(json_object_get(task, "TASK_KERNEL_TIME"));
        if (!ns)
            continue;
        char *what = bench_format("%.*s", (int)strcspn(name, "@"), name);
        json_int_t count = 0, total = 0;
        json_unpack(json_object_get(sums, what), "[II]", &count, &total);
        json_object_set_new(sums, what, json_pack("[II]", count + 1, total + strtoll(ns, NULL, 10)));
        free(what);
    }
    return sums;
}

static void print_kinds(decoder *d)
{
    tornado_plan_with_profiler(d->plan, TORNADO_PROFILER_SILENT);
    execute_next(d);
    execute_next(d);
    tornado_result *result = tornado_plan_result(d->plan);
    json_t *log = json_loads(tornado_result_profile_log(result), JSON_DISABLE_EOF_CHECK, NULL), *sum;
    json_t *sums = sum_by_kind(json_object_get(log, "decoder"));
    printf("\nIts %d launches under the profiler, which times each by itself:\n%-36s %10s %10s\n",
           (int)tornado_result_metric(result, TORNADO_LAUNCHES), "", "in all", "each");
    const char *what;
    json_object_foreach(sums, what, sum)
    {
        double us = json_number_value(json_array_get(sum, 1)) / 1000;
        printf("%-36s %10.2f %10.2f\n", what, us, us / json_number_value(json_array_get(sum, 0)));
    }
    json_decref(sums);
    json_decref(log);
}

/* Direct CUDA */

static void launch(decoder *d, operation *o)
{
    void *arguments[MAX_POINTERS + MAX_INTEGERS];
    for (int i = 0; i < o->tensor_count; i++)
        arguments[i] = &d->buffers[o->tensors[i]];
    for (int i = 0; i < o->integer_count; i++)
        arguments[o->tensor_count + i] = &o->integers[i];
    const int *n = o->integers;
    bool is_nest = o->kind == KIND_score || o->kind == KIND_attend;
    int threads = o->kind == KIND_score ? n[3] + 1 : o->kind == KIND_attend ? n[1] : n[0];
    raw_launch_list(d->kernels[o->kind], is_nest ? n[0] : 1, threads,
                    o->kind == KIND_normalise ? 256 : d->block, arguments);
}

static void launch_all(decoder *d)
{
    for (int i = 0; i < d->model.operation_count; i++)
        launch(d, &d->model.operations[i]);
    raw_download(logits_of(d)->array, d->buffers[d->model.logits], logits_of(d)->count * sizeof(float));
    raw_wait();
}

static void launch_next(void *context)
{
    move_on(context);
    launch_all(context);
}

static double time_direct(decoder *d)
{
    const model *m = &d->model;
#define FIND_KERNEL(task, ...) d->kernels[KIND_##task] = raw_kernel(#task);
    DECODER_TASKS(FIND_KERNEL)
    for (int i = 0; i < m->tensor_count; i++)
        d->buffers[i] = raw_buffer(m->tensors[i].array, m->tensors[i].count * sizeof(float));
    double best = INFINITY;
    for (int i = 0; i < COUNT_OF(BLOCKS); i++) {
        d->block = BLOCKS[i];
        best = fmin(best, duel_seconds(launch_next, d));
    }
    model_move_to(&d->model, d->checked_position);
    launch_all(d);
    check(d, "direct CUDA");
    for (int i = 0; i < m->tensor_count; i++)
        raw_free(d->buffers[i]);
    return best;
}

typedef struct copy {
    cuda_address to, from;
    size_t bytes;
} copy;

static void run_copy(void *context)
{
    const copy *c = context;
    raw_copy(c->to, c->from, c->bytes);
    raw_wait();
}

/* A copy of half as many bytes, which it both reads and writes. */
static double time_reading(size_t bytes)
{
    copy c = {raw_buffer(NULL, bytes / 2), raw_buffer(NULL, bytes / 2), bytes / 2};
    double seconds = duel_seconds(run_copy, &c);
    raw_free(c.to);
    raw_free(c.from);
    return seconds;
}

int main(int argc, char **argv)
{
    static decoder d;
    duel_read_arguments(argc, argv);
    d.model.shape = duel_is_tiny() ? TINY_SHAPE : LARGE_SHAPE;
    d.checked_position = d.model.shape.context / 2;
    model_build(&d.model);
    model_move_to(&d.model, d.checked_position);
    go_through(&d.model, NULL);
    d.expected = duel_floats(logits_of(&d)->count, 0);
    memcpy(d.expected, logits_of(&d)->array, logits_of(&d)->count * sizeof(float));
    tornado_array_clear(logits_of(&d)->array);

    char work[64];
    snprintf(work, sizeof work, "a token, %.3g million weights", (double)d.model.weight_count * 1e-6);
    make_plan(&d);
    double seconds = time_plan(&d);
    if (duel_is_on("ptx")) {
        raw_open(direct_source);
        duel_print_ratio(work, seconds, "the weights at copy speed",
                         time_reading(d.model.weight_count * sizeof(float)), 0.6);
        if (duel_wants("cuda"))
            duel_print_ratio(work, seconds, "direct CUDA", time_direct(&d), 2);
    }
    tornado_plan_without_replay(d.plan);
    duel_print_ratio(work, seconds, "the same without replay", time_plan(&d), 0);
    print_kinds(&d);
    tornado_plan_free(d.plan);
    return duel_status();
}
