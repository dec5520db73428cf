/* Solves Poisson's equation on a square by conjugate gradients. The whole solver is one task: its inner loops
 * run in parallel, and the vectors stay on the device until it has converged.
 *
 *   tornado-cc -O2 cg.c -o cg -lm && ./cg [SIDE] */
#include <math.h>

#include "example.h"

/* Row (i, j) of the matrix, times v. A vector has a border of zeros around its side * side unknowns. */
static double laplacian(int side, double v[][side + 2], int i, int j)
{
    return 4 * v[i][j] - v[i - 1][j] - v[i + 1][j] - v[i][j - 1] - v[i][j + 1];
}

/* Finds x for a right side of ones, and returns the number of iterations. */
TORNADO_TASK static int solve(int side, double x[][side + 2], double r[][side + 2], double p[][side + 2],
                              double q[][side + 2])
{
    for (int i = 1; i <= side; i++)
        for (int j = 1; j <= side; j++) {
            x[i][j] = 0;
            r[i][j] = p[i][j] = 1;
        }
    double rr = (double)side * side;
    int iterations = 0;
    for (; rr > 1e-12 && iterations < 10 * side; iterations++) {
        double pq = 0, next_rr = 0;
        for (int i = 1; i <= side; i++)
            for (int j = 1; j <= side; j++) {
                q[i][j] = laplacian(side, p, i, j);
                pq += p[i][j] * q[i][j];
            }
        for (int i = 1; i <= side; i++)
            for (int j = 1; j <= side; j++) {
                x[i][j] += rr / pq * p[i][j];
                r[i][j] -= rr / pq * q[i][j];
                next_rr += r[i][j] * r[i][j];
            }
        for (int i = 1; i <= side; i++)
            for (int j = 1; j <= side; j++)
                p[i][j] = r[i][j] + next_rr / rr * p[i][j];
        rr = next_rr;
    }
    return iterations;
}

int main(int argc, char **argv)
{
    int side = size_from(argc > 1 ? argv[1] : NULL, 500, 10000), count = (side + 2) * (side + 2);
    void *x = tornado_array_new(double, count), *r = tornado_array_new(double, count);
    void *p = tornado_array_new(double, count), *q = tornado_array_new(double, count);
    must(x && r && p && q);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", solve, side, x, r, p, q);
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, r, p, q); /* and nobody will ask */
    tornado_plan *plan = plan_of(graph);
    execute_twice(plan);
    int iterations, direct_iterations;
    must(tornado_result_value(tornado_plan_result(plan), "s0.t0", &iterations) == TORNADO_OK);

    for (int i = 1; i <= side; i++)
        for (int j = 1; j <= side; j++)
            require(fabs(laplacian(side, x, i, j) - 1) <= 1e-5, "The solution is wrong");
    TIMED("direct call", direct_iterations = solve(side, x, r, p, q));
    printf("Converged in %d iterations, and the direct call in %d\n", iterations, direct_iterations);

    tornado_plan_free(plan);
    tornado_array_free(x);
    tornado_array_free(r);
    tornado_array_free(p);
    tornado_array_free(q);
}
