/* A first program: multiplies two matrices on the best device.
 *
 *   tornado-cc -O2 matmul.c -o matmul && ./matmul [SIDE] */
#include <stdio.h>
#include <stdlib.h>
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

static int fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    long n = argc > 1 ? strtol(argv[1], &rest, 10) : 2048;
    if (n < 1 || n > 40000 || (rest && *rest))
        return fail("The size must be a whole number from 1 to 40000");

    size_t count = n * n;
    float *a = tornado_array_new(float, count), *b = tornado_array_new(float, count);
    float *c = tornado_array_new(float, count);
    if (!a || !b || !c)
        return fail(tornado_error());
    tornado_array_fill(a, 1.0F);
    tornado_array_fill(b, 2.0F);

    if (tornado_run(matmul, a, b, c, n) != TORNADO_OK)
        return fail(tornado_error());

    for (size_t i = 0; i < count; i++)
        if (c[i] != 2.0F * n)
            return fail("The product is wrong");
    printf("c[0] = %g\n", c[0]);
    tornado_array_free(a);
    tornado_array_free(b);
    tornado_array_free(c);
}
