/* Compares where dynamic reconfiguration settles with the best fixed device, with transfers at each
 * execution.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tornado.h>

enum {
    SMALLEST = 8,
    LARGEST = 26,
    MAX_PLANS = 32,
    MAX_SAMPLES = 201,
    PASSES = 3,
    PASS_NS = 10 * 1000 * 1000,
    SETTLING_RUNS = 3,
    FAR_BEHIND = 3 /* times the best */
};

static const double TARGET = 1.1;

TORNADO_TASK static void saxpy(const float *x, const float *y, float *z, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        z[i] = 2.5F * x[i] + y[i];
}

/* The price of a European call, a year from expiry. */
TORNADO_TASK static void black_scholes(const float *spot, const float *strike, float *price, int n)
{
    const float rate = 0.02F, volatility = 0.3F, root_half = 0.70710678F;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float d1 = (logf(spot[i] / strike[i]) + rate + 0.5F * volatility * volatility) / volatility;
        float d2 = d1 - volatility;
        price[i] = 0.5F * (spot[i] * (1 + erff(d1 * root_half)) -
                           strike[i] * expf(-rate) * (1 + erff(d2 * root_half)));
    }
}

typedef void task(const float *x, const float *y, float *z, int n);

typedef struct workload {
    const char *name;
    task *task;
    const float *x, *y;
    float *z;
    int n;
} workload;

static tornado_plan *plan_for(const workload *w)
{
    tornado_graph *graph = tornado_graph_new("bench");
    tornado_transfer_to_device(graph, TORNADO_EVERY_EXECUTION, w->x, w->y);
    tornado_task(graph, w->name, w->task, w->x, w->y, w->z, w->n);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, w->z);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return plan;
}

/* Executes the plan, and compares a sample of its output with direct calls. */
static bool is_right(const workload *w, tornado_plan *plan)
{
    int stride = w->n / 256;
    for (int i = 0; i < w->n; i += stride)
        w->z[i] = NAN;
    if (tornado_plan_execute(plan) != TORNADO_OK) {
        fprintf(stderr, "%s\n", tornado_error());
        return false;
    }
    for (int i = 0; i < w->n; i += stride) {
        float expected;
        w->task(w->x + i, w->y + i, &expected, 1);
        if (!(fabsf(w->z[i] - expected) < 1e-4F)) {
            fprintf(stderr, "%s: element %d is %g, not %g\n", w->name, i, w->z[i], expected);
            return false;
        }
    }
    return true;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* After another device's turn, the arrays are in other cores' caches, and a GPU has lowered its clocks. So
 * the first runs are slow, whichever plan makes them, and don't count. */
static double median_ns(tornado_plan *plan)
{
    double samples[MAX_SAMPLES], spent = 0;
    int count = 0;
    for (int run = 0; count < MAX_SAMPLES && (count < SETTLING_RUNS || spent < PASS_NS); run++) {
        if (tornado_plan_execute(plan) != TORNADO_OK)
            return INFINITY;
        samples[count] = (double)tornado_result_metric(tornado_plan_result(plan), TORNADO_TOTAL_NS);
        if (run >= SETTLING_RUNS)
            spent += samples[count++];
    }
    qsort(samples, count, sizeof *samples, compare);
    return samples[count / 2];
}

/* Prints a row. Gives the ratio, or NaN after a failure. */
static double measure(const workload *w, int power)
{
    tornado_plan *plans[MAX_PLANS] = {plan_for(w)};
    int count = 1, best = 1;
    tornado_plan_with_dynamic_reconfiguration(plans[0], TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_PARALLEL);
    for (size_t backend = 0; backend < tornado_backend_count(); backend++)
        for (size_t i = 0; i < tornado_device_count(backend) && count < MAX_PLANS; i++) {
            plans[count] = plan_for(w);
            tornado_plan_with_device(plans[count++], tornado_device_get(backend, i));
        }
    bool right = count > 1;
    double ns[MAX_PLANS];
    for (int i = 0; i < count; i++) {
        right &= is_right(w, plans[i]);
        ns[i] = INFINITY;
    }
    /* In turns, so that a busy moment of the machine spoils no plan's only measurement. */
    for (int pass = 0; right && pass < PASSES; pass++)
        for (int i = 0; i < count; i++) {
            if (pass > 0 && i > 0 && ns[i] > FAR_BEHIND * ns[best])
                continue;
            ns[i] = fmin(ns[i], median_ns(plans[i]));
            best = i > 0 && ns[i] < ns[best] ? i : best;
        }
    double ratio = right ? ns[0] / ns[best] : NAN;
    if (right)
        printf("%-14s 2^%-3d %-11s %12.2f  %-11s %12.2f %6.2f  %s\n", w->name, power,
               tornado_plan_get_choice(plans[0]), ns[0] / 1000,
               tornado_device_get_info(tornado_plan_get_device(plans[best], 0))->id, ns[best] / 1000, ratio,
               ratio <= TARGET ? "met" : "MISSED");
    fflush(stdout);
    while (count > 0)
        tornado_plan_free(plans[--count]);
    return ratio;
}

static double measure_size(const char *name, task *function, int power)
{
    int n = 1 << power;
    float *x = tornado_array_new(float, n), *y = tornado_array_new(float, n),
          *z = tornado_array_new(float, n);
    double ratio = NAN;
    if (x && y && z) {
        for (int i = 0; i < n; i++) {
            x[i] = 1 + (float)(i % 1009) / 1009;
            y[i] = 1 + (float)(i % 613) / 613;
        }
        ratio = measure(&(workload){name, function, x, y, z, n}, power);
    } else {
        fprintf(stderr, "%s\n", tornado_error());
    }
    tornado_array_free(x);
    tornado_array_free(y);
    tornado_array_free(z);
    return ratio;
}

/* Gives 0 unless it is one. */
static int power_of(const char *text)
{
    char *end;
    long power = strtol(text, &end, 10);
    return *end || power < SMALLEST || power > LARGEST ? 0 : (int)power;
}

int main(int argc, char **argv)
{
    int smallest = argc > 2 ? power_of(argv[1]) : SMALLEST,
        largest = argc > 1 ? power_of(argv[argc - 1]) : LARGEST;
    if (argc > 3 || !smallest || largest < smallest) {
        fprintf(stderr, "usage: %s [[smallest] largest], as powers of 2 from %d to %d\n", argv[0], SMALLEST,
                LARGEST);
        return 2;
    }
    /* The trials are what is measured, so no earlier run's winners may stand in for them. */
    setenv("TORNADO_CACHE_SIZE", "off", 1);
    printf("%-14s %-5s %-11s %12s  %-11s %12s %6s\n", "workload", "size", "choice", "us", "best fixed", "us",
           "ratio");
    double worst = 0;
    for (int i = 0; i < 2; i++)
        for (int power = smallest; power <= largest; power++) {
            double ratio = measure_size(i ? "black_scholes" : "saxpy", i ? black_scholes : saxpy, power);
            if (isnan(ratio))
                return 1;
            worst = fmax(worst, ratio);
        }
    printf("The worst ratio is %.2f, and the target is at most %.2f.\n", worst, TARGET);
    return 0;
}
