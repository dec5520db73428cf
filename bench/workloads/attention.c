/* Attention, a query at a time: scores in a local array, their softmax, and a weighted sum. */
#include "bench/product.h"

enum {
    WIDTH = 64,
    MOST_TOKENS = 1024
};

TORNADO_TASK static void attention(const float *q, const float *k, const float *v, float *out, int heads,
                                   int n)
{
    for (TORNADO_PARALLEL int h = 0; h < heads; h++)
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {
            float scores[MOST_TOKENS], largest = -INFINITY, total = 0;
            for (int t = 0; t < n; t++) {
                float score = 0;
                for (int d = 0; d < WIDTH; d++)
                    score += q[(h * n + i) * WIDTH + d] * k[(h * n + t) * WIDTH + d];
                scores[t] = score / 8;
                largest = fmaxf(largest, scores[t]);
            }
            for (int t = 0; t < n; t++) {
                scores[t] = expf(scores[t] - largest);
                total += scores[t];
            }
            for (int d = 0; d < WIDTH; d++) {
                float sum = 0;
                for (int t = 0; t < n; t++)
                    sum += scores[t] * v[(h * n + t) * WIDTH + d];
                out[(h * n + i) * WIDTH + d] = sum / total;
            }
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, attention, array[0], array[1], array[2], array[3], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[1], count = problem->size[0] * n * WIDTH;
    if (n > MOST_TOKENS)
        bench_die("attention takes at most %d tokens", MOST_TOKENS);
    for (int i = 0; i < 3; i++)
        add_input(problem, FLOATS, count, -1, 1);
    add_output(problem, FLOATS, count);
    problem->tolerance = 64 * FLT_EPSILON;
    problem->operations = 4.0 * count * n;
}

static double expected(const bench_problem *problem, int index)
{
    const float *q = problem->array[0], *k = problem->array[1], *v = problem->array[2];
    int n = problem->size[1], query = index / WIDTH, first = query - query % n;
    double sum = 0, total = 0;
    for (int t = first; t < first + n; t++) {
        double weight = exp(product_dot(q + query * WIDTH, 1, k + t * WIDTH, 1, WIDTH) / 8);
        sum += weight * v[t * WIDTH + index % WIDTH];
        total += weight;
    }
    return sum / total;
}

WORKLOAD = {
    .name = "attention",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "heads n",
    .arrays = "q k v out",
    .gpu = {"4x64", "32x1024", "31x1021"},
    .cpu = {"2x32", "8x512", "7x509"},
    .tiny = "2x9",
    .targets = {{"ptx", "cuda", 0.95}, {"cpu", "openmp", 0.95}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
