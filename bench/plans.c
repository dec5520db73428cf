/* Times what plans do around their kernels: growing to many tasks, overlapping them, and splitting a loop. */
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tornado.h>

enum {
    FEW_TASKS = 1000,
    MANY_TASKS = 10000,
    ELEMENTS = 64,
    REPEATS = 9,
    CHAINS = 4,
    MAX_DEVICES = 8
};

static const double SCALE_TARGET = 12;

TORNADO_TASK static void bump(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] += 1;
}

TORNADO_TASK static void iterate(float *x, int n, int steps)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float value = x[i];
        for (int step = 0; step < steps; step++)
            value = 0.5F * value + 1;
        x[i] = value;
    }
}

static void check(bool is_right, const char *problem)
{
    if (is_right)
        return;
    fprintf(stderr, "%s\n", problem ?: tornado_error());
    exit(EXIT_FAILURE);
}

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static tornado_plan *plan_of(tornado_graph *graph)
{
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return plan;
}

/* The tasks share one array, or each has its own. */
static double build_and_run(int tasks, bool own_arrays)
{
    static int *arrays[MANY_TASKS];
    int array_count = own_arrays ? tasks : 1;
    for (int i = 0; i < array_count; i++)
        check((arrays[i] = tornado_array_new(int, ELEMENTS)), NULL);
    /* Or only the larger graph would pay for fresh pages, as the smaller fits in what malloc keeps. */
    malloc_trim(0);
    double start = now_ms();
    tornado_graph *graph = tornado_graph_new("many");
    for (int i = 0; i < tasks; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        tornado_task(graph, name, bump, arrays[i % array_count], ELEMENTS);
    }
    tornado_plan *plan = plan_of(graph);
    check(tornado_plan_execute(plan) == TORNADO_OK, NULL);
    double ms = now_ms() - start;
    tornado_plan_free(plan);
    for (int i = 0; i < array_count; i++) {
        check(arrays[i][ELEMENTS - 1] == tasks / array_count, "a task was lost");
        tornado_array_free(arrays[i]);
    }
    return ms;
}

/* Compiling would flatter the ratio, so it is done first. */
static void time_scale(void)
{
    build_and_run(1, false);
    for (int own_arrays = 0; own_arrays < 2; own_arrays++) {
        double few = INFINITY, many = INFINITY;
        for (int i = 0; i < REPEATS; i++) {
            few = fmin(few, build_and_run(FEW_TASKS, own_arrays));
            many = fmin(many, build_and_run(MANY_TASKS, own_arrays));
        }
        printf("%-14s %d tasks %8.2f ms, %d tasks %8.2f ms: %5.1f times, %s\n",
               own_arrays ? "an array each:" : "one array:", FEW_TASKS, few, MANY_TASKS, many, many / few,
               many / few <= SCALE_TARGET ? "met" : "MISSED");
    }
}

static double best_ms(tornado_plan *plan)
{
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        double start = now_ms();
        check(tornado_plan_execute(plan) == TORNADO_OK, NULL);
        best = fmin(best, now_ms() - start);
    }
    return best;
}

static tornado_plan *iterating(int chains, int n, int steps, float **arrays)
{
    tornado_graph *graph = tornado_graph_new("g");
    for (int i = 0; i < chains; i++) {
        check((arrays[i] = tornado_array_new(float, n)), NULL);
        tornado_task(graph, ((char[]){(char)('0' + i), 0}), iterate, arrays[i], n, steps);
    }
    return plan_of(graph);
}

static void finish(tornado_plan *plan, int chains, float **arrays)
{
    tornado_plan_free(plan);
    for (int i = 0; i < chains; i++) {
        for (size_t k = 0; k < tornado_array_length(arrays[i]); k++)
            check(arrays[i][k] == 2, "an element is wrong");
        tornado_array_free(arrays[i]);
    }
}

/* Each task is long, but too narrow to fill a GPU. */
static void time_overlap(void)
{
    float *arrays[CHAINS];
    tornado_plan *plan = iterating(CHAINS, 1024, 1 << 20, arrays);
    double in_turn = best_ms(plan);
    tornado_plan_with_concurrent_devices(plan);
    double at_once = best_ms(plan);
    printf("%d tasks in turn %.2f ms, at once %.2f ms: %.2f times as fast\n", CHAINS, in_turn, at_once,
           in_turn / at_once);
    finish(plan, CHAINS, arrays);
}

static void time_split(char **names, int count)
{
    tornado_device *devices[MAX_DEVICES];
    float *array;
    tornado_plan *plan = iterating(1, 1 << 23, 32, &array);
    double speed = 0;
    for (int i = 0; i < count; i++) {
        check((devices[i] = tornado_device_find(names[i])), NULL);
        tornado_plan_with_device(plan, devices[i]);
        double ms = best_ms(plan);
        speed += 1 / ms;
        printf("%-10s alone %8.2f ms\n", names[i], ms);
    }
    tornado_plan_with_split_among(plan, devices, count);
    best_ms(plan);
    printf("%-10s       %8.2f ms, where %.2f would be ideal; shares", "split", best_ms(plan), 1 / speed);
    for (int i = 0; i < count; i++)
        printf(" %.2f", tornado_plan_get_share(plan, "g.0", devices[i]));
    putchar('\n');
    finish(plan, 1, &array);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "scale") == 0) {
        time_scale();
    } else if (argc == 2 && strcmp(argv[1], "overlap") == 0) {
        time_overlap();
    } else if (argc > 3 && argc - 2 <= MAX_DEVICES && strcmp(argv[1], "split") == 0) {
        time_split(argv + 2, argc - 2);
    } else {
        fprintf(stderr, "usage: %s scale | overlap | split DEVICE DEVICE...\n", argv[0]);
        return 2;
    }
    return 0;
}
