#include "tests/fpga/tasks.h"

void sum_of(int *c, const int *a, const int *b, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

void times(int *x, int factor, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] *= factor;
}

void negate(int *x, int n)
{
    for (int *end = x + n; x < end; x++)
        *x = -*x;
}

void halves(int *low, int *high, int n)
{
    for (int i = 0; i < n; i++) {
        low[i] += 1;
        high[i] += 2;
    }
}

void look_up(int *out, const int *table, const int *index, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = table[index[i]];
}

void quotients(int *x, const int *by, int n)
{
    for (int i = 0; i < n; i++)
        x[i] /= by[i];
}

void mix(double *out, signed char a, unsigned short b, long c, float d, double e, bool f)
{
    const double values[] = {a, b, (double)c, d, e, f};
    for (int i = 0; i < 6; i++)
        out[i] = values[i];
}

void convert(float *wide, _Float16 *narrow, const _Float16 *from_narrow, const float *from_wide, int n)
{
    for (int i = 0; i < n; i++) {
        wide[i] = (float)from_narrow[i];
        narrow[i] = (_Float16)from_wide[i];
    }
}

static int weight_of(unsigned key)
{
    static const int weights[] = {3, 1, 4, 1};
    return weights[key % 4] + __builtin_popcount(key);
}

void tally(int *bins, const unsigned *keys, int n)
{
    for (int i = 0; i < n; i++)
        tornado_atomic_add(&bins[keys[i] % 8], weight_of(keys[i]));
}
