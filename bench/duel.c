#include "bench/duel.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_RUNS = 4,
    LEAST_SAMPLES = 5,
    MOST_SAMPLES = 2001,
    FILL_JOBS = 16,
    FILL_CHUNK = 1 << 18
};

static const double SECONDS = 0.1, SHORTEST_SAMPLE = 10e-6;

static bool is_tiny, has_missed;
static char **names;

void duel_read_arguments(int argc, char **argv)
{
    is_tiny = argc > 1 && strcmp(argv[1], "tiny") == 0;
    names = argv + (argc > 0) + is_tiny;
    const tornado_device *device = tornado_device_default();
    if (!device)
        bench_die("%s", tornado_error());
    printf("On %s, in microseconds:\n", tornado_device_get_info(device)->name);
}

bool duel_is_tiny(void)
{
    return is_tiny;
}

bool duel_wants(const char *name)
{
    for (char **wanted = names; *wanted; wanted++)
        if (strcmp(*wanted, name) == 0)
            return true;
    return !*names;
}

bool duel_is_on(const char *backend)
{
    return strcmp(tornado_device_get_info(tornado_device_default())->backend, backend) == 0;
}

void duel_require(tornado_status status)
{
    if (status != TORNADO_OK)
        bench_die("%s", tornado_error());
}

typedef struct filling {
    float *array, bound;
    size_t count;
    uint32_t seed;
} filling;

static void fill_chunk(void *context, int chunk)
{
    const filling *f = context;
    for (size_t i = (size_t)chunk * FILL_CHUNK; i < f->count && i < (chunk + 1UL) * FILL_CHUNK; i++)
        f->array[i] = f->bound * 0x1p-31F * (float)(int32_t)bench_random(f->seed + i);
}

float *duel_floats(size_t count, float bound)
{
    static uint32_t arrays;
    filling f = {tornado_array_new(float, count), bound, count, bench_random(++arrays)};
    if (!f.array)
        bench_die("%s", tornado_error());
    bench_in_parallel(FILL_JOBS, (int)((count + FILL_CHUNK - 1) / FILL_CHUNK), fill_chunk, &f);
    return f.array;
}

void duel_check(const char *what, const float *found, const float *expected, size_t count, float tolerance)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(found[i] - expected[i]) <= tolerance * (1 + fabsf(expected[i]))))
            bench_die("%s: element %zu is %.9g, not %.9g", what, i, found[i], expected[i]);
}

tornado_plan *duel_plan(tornado_graph *graph)
{
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return plan;
}

void duel_execute(void *plan)
{
    duel_require(tornado_plan_execute(plan));
}

static double time_runs(duel_run *run, void *context, int count)
{
    double start = bench_clock();
    for (int i = 0; i < count; i++)
        run(context);
    return (bench_clock() - start) / count;
}

double duel_seconds(duel_run *run, void *context)
{
    double samples[MOST_SAMPLES], once = 0;
    for (int i = 0; i < FIRST_RUNS; i++)
        once = time_runs(run, context, 1);
    if (is_tiny)
        return once;
    /* Short runs are timed several at a time, or the clock's own cost would count. */
    int count = 0, together = 1 + (int)(SHORTEST_SAMPLE / fmax(once, 1e-8));
    for (double end = bench_clock() + SECONDS;
         count < MOST_SAMPLES && (count < LEAST_SAMPLES || bench_clock() < end);)
        samples[count++] = time_runs(run, context, together);
    return bench_median(samples, count);
}

static void print_row(const char *work, double seconds, const char *baseline, double its_seconds)
{
    printf("%-36s %10.2f  %-28s %10.2f", work, seconds * 1e6, baseline, its_seconds * 1e6);
}

static void print_verdict(const char *before, double target, const char *after, bool is_met)
{
    if (target > 0 && !is_tiny) {
        printf("  needs %s%g%s: %s", before, target, after, is_met ? "met" : "MISSED");
        has_missed |= !is_met;
    }
    putchar('\n');
    fflush(stdout);
}

void duel_print_ratio(const char *work, double seconds, const char *baseline, double its_seconds,
                      double ratio)
{
    print_row(work, seconds, baseline, its_seconds);
    printf(" %7.2fx", its_seconds / seconds);
    print_verdict("", ratio, "x", its_seconds >= ratio * seconds);
}

void duel_print_margin(const char *work, double seconds, const char *baseline, double its_seconds,
                       double margin)
{
    print_row(work, seconds, baseline, its_seconds);
    printf(" %+8.2f", (seconds - its_seconds) * 1e6);
    print_verdict("at most +", margin * 1e6, "", seconds <= its_seconds + margin);
}

int duel_status(void)
{
    return has_missed ? 3 : 0;
}
