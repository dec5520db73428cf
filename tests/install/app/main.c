/* Runs the product as a task, compares it with a direct call, and prints the scale that it was built with. */
#include <stdio.h>
#include <tornado.h>

#include "matmul.h"

enum {
    N = 16
};

int main(void)
{
    static float expected[N * N];
    float *a = tornado_array_new(float, (size_t)N *N), *c = tornado_array_new(float, (size_t)N *N);
    for (int i = 0; i < N * N; i++)
        a[i] = (float)(i / N * (i % N) % 3 + 1);
    matmul(a, a, expected, N);
    if (tornado_run(matmul, a, a, c, N) != TORNADO_OK) {
        fprintf(stderr, "%s\n", tornado_error());
        return 1;
    }
    for (int i = 0; i < N * N; i++)
        if (c[i] != expected[i]) {
            fprintf(stderr, "c[%d] is %g, not %g\n", i, c[i], expected[i]);
            return 1;
        }
    printf("scale %g\n", c[0] / N);
    return 0;
}
