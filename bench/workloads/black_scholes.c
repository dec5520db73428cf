/* Prices of European options: a map that is heavy with maths. One random number makes each option. */
#include "bench/workload.h"

/* The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun. */
static inline float normal(float x)
{
    float t = 1 / (1 + 0.2316419F * fabsf(x));
    float series = t * (0.319381530F +
                        t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    float tail = 0.398942280F * expf(-x * x / 2) * series;
    return x < 0 ? tail : 1 - tail;
}

TORNADO_TASK static void black_scholes(const float *random, float *calls, float *puts, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float price = 10 + 90 * random[i], strike = 100 - 80 * random[i], years = 1 + 9 * random[i];
        float rate = 0.01F + 0.04F * random[i], volatility = 0.1F + 0.3F * random[i];
        float spread = volatility * sqrtf(years);
        float d1 = (logf(price / strike) + (rate + volatility * volatility / 2) * years) / spread;
        float d2 = d1 - spread;
        float discounted = strike * expf(-rate * years);
        calls[i] = price * normal(d1) - discounted * normal(d2);
        puts[i] = discounted * normal(-d2) - price * normal(-d1);
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, black_scholes, array[0], array[1], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    add_input(problem, FLOATS, n, 0, 1);
    add_output(problem, FLOATS, n);
    add_output(problem, FLOATS, n);
    problem->tolerance = 2e-4;
    problem->operations = 80.0 * n;
}

static double expected(const bench_problem *problem, int index)
{
    int n = problem->size[0];
    double random = ((const float *)problem->array[0])[index % n];
    double price = 10 + 90 * random, years = 1 + 9 * random, spread = (0.1 + 0.3 * random) * sqrt(years);
    double discounted = (100 - 80 * random) * exp(-(0.01 + 0.04 * random) * years);
    double d1 = log(price / discounted) / spread + spread / 2;
    double value = (price * erfc(-d1 / M_SQRT2) - discounted * erfc((spread - d1) / M_SQRT2)) / 2;
    return index < n ? value : value + discounted - price;
}

WORKLOAD = {
    .name = "black_scholes",
    .dimensions = "n",
    .arrays = "random calls puts",
    .gpu = {"8192", "16777216", "16777213"},
    .cpu = {"1024", "2097152", "2097143"},
    .tiny = "99",
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
