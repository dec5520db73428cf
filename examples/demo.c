/* Multiplies two matrices by calling a C function, and then by handing the same function to Tornado.
 *
 *   tornado-cc -O2 demo.c -o demo && ./demo [SIDE] */
#include <math.h>

#include "example.h"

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

int main(int argc, char **argv)
{
    /* Not a power of two, which would be unfairly hard on the direct call's cache. */
    const int n = size_from(argc > 1 ? argv[1] : NULL, 1000, 40000), count = n * n, runs = 10;
    const tornado_device_info *device = tornado_device_get_info(tornado_device_default());
    float *a = tornado_array_new(float, count), *b = tornado_array_new(float, count);
    float *c = tornado_array_new(float, count), *expected = tornado_array_new(float, count);
    must(device && a && b && c && expected);
    for (int i = 0; i < count; i++) {
        a[i] = (float)drand48() - 0.5F;
        b[i] = (float)drand48() - 0.5F;
    }
    printf("Multiplying two %d x %d matrices on %s (%s)\n", n, n, device->id, device->name);

    double start = milliseconds();
    matmul(a, b, expected, n);
    double direct = milliseconds() - start;
    printf("  direct call        %9.2f ms\n", direct);

    start = milliseconds();
    must(tornado_run(matmul, a, b, c, n) == TORNADO_OK);
    printf("  first tornado_run  %9.2f ms, which opens the device and compiles\n", milliseconds() - start);

    tornado_array_clear(c);
    start = milliseconds();
    for (int run = 0; run < runs; run++)
        must(tornado_run(matmul, a, b, c, n) == TORNADO_OK);
    double later = (milliseconds() - start) / runs;
    printf("  each later one     %9.2f ms, with any copies to and from the device\n", later);

    /* Fused multiply-add and the order of the sum may change the last digits. */
    for (int i = 0; i < count; i++)
        if (!(fabsf(c[i] - expected[i]) <= 1e-7F * n)) {
            fprintf(stderr, "demo: element %d is %g, not %g\n", i, c[i], expected[i]);
            return EXIT_FAILURE;
        }
    printf("The results agree. Speed-up over the direct call: %.1fx\n", direct / later);

    tornado_array_free(a);
    tornado_array_free(b);
    tornado_array_free(c);
    tornado_array_free(expected);
}
