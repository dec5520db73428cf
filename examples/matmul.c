/* tornado-cc -O2 matmul.c -o matmul && ./matmul */
#include <stdio.h>
#include <tornado.h>

TORNADO_TASK static void matmul(const float *a, const float *b, float *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(void)
{
    int n = 2048;
    float *a = tornado_array_new(float, n *n), *b = tornado_array_new(float, n *n);
    float *c = tornado_array_new(float, n *n);
    tornado_array_fill(a, 1.0f);
    tornado_array_fill(b, 2.0f);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, a, b);
    tornado_task(graph, "t0", matmul, a, b, c, n);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, c);

    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    if (tornado_plan_execute(plan) != TORNADO_OK)
        fprintf(stderr, "%s\n", tornado_error());
    else
        printf("c[0] = %g\n", c[0]);
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);

    /* The short form: one call, on the default device. */
    return tornado_run(matmul, a, b, c, n);
}
