/* Reductions: a sum, the least value, and where that is, in one loop. The task returns them in a struct.
 *
 *   tornado-cc -O2 reduction.c -o reduction -lm && ./reduction [COUNT] */
#include <math.h>

#include "example.h"

typedef struct summary {
    double sum;
    float least;
    int least_at;
} summary;

TORNADO_TASK static summary summarise(const float *x, int n)
{
    summary s = {.least = INFINITY};
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        s.sum += x[i];
        if (x[i] < s.least) {
            s.least = x[i];
            s.least_at = i;
        }
    }
    return s;
}

int main(int argc, char **argv)
{
    int n = size_from(argc > 1 ? argv[1] : NULL, 1 << 24, 1 << 30);
    float *x = tornado_array_new(float, n);
    must(x);
    for (int i = 0; i < n; i++)
        x[i] = 2 + sinf((float)i);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, x);
    tornado_task(graph, "t0", summarise, x, n);
    tornado_plan *plan = plan_of(graph);
    execute_twice(plan);
    summary got, expected;
    must(tornado_result_value(tornado_plan_result(plan), "s0.t0", &got) == TORNADO_OK);

    TIMED("direct call", expected = summarise(x, n));
    /* The sum is added up in another order, so its last digits may differ. */
    require(fabs(got.sum - expected.sum) <= 1e-9 * expected.sum, "The sum is wrong");
    require(got.least == expected.least && got.least_at == expected.least_at, "The least value is wrong");
    printf("The mean is %g, and the least is x[%d] = %g\n", got.sum / n, got.least_at, got.least);

    tornado_plan_free(plan);
    tornado_array_free(x);
}
