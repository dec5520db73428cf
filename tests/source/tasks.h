/* The tests read this file as their source string, and include it for the direct calls that they compare
 * with. */
#include <math.h>
#include <stdbool.h>
#include <tornado.h>

static const int small_table[4] = {3, 1, 4, 1};
static const int large_table[8192] = {[5] = 50, [8191] = 7};
static int bias = 9;

struct range {
    int low, high;
};

TORNADO_TASK static void look_up(const int *x, int *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = small_table[x[i] & 3] + large_table[x[i] & 8191] + bias;
}

/* Named like a function of the C library. */
TORNADO_TASK static void step(const int *x, int *y, int by, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = x[i] + by;
}

TORNADO_TASK static long clamped_sum(const int *x, struct range range, int n)
{
    long sum = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        sum += (long)fminf(fmaxf((float)x[i], (float)range.low), (float)range.high);
    return sum;
}

TORNADO_TASK static void number_items(tornado_context *context, int *y)
{
    y[context->global_id[0]] = context->local_id[0];
}

/* Its mark is false, so it is never called directly. */
TORNADO_TASK __attribute__((unused)) static void collide(const int *x, int *y, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++)
        y[x[i] & 1] = i;
}

TORNADO_TASK static void store(int n, const unsigned short rows[n][n], float *out, bool flag,
                               signed char small, unsigned long large, float real)
{
    for (int i = 0; i < n; i++)
        out[i] = (float)(rows[i][i] + flag + small + (int)(large >> 60)) + real;
}
