#include "tests/core/tasks.h"

TORNADO_TASK void fill(int *out, int value, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = value;
}

TORNADO_TASK void add(int *out, const int *in, int step, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] + step;
}

TORNADO_TASK void fold(int *out, const int *in, int step, int n)
{
    for (int i = 0; i < n; i++)
        out[0] ^= in[i] + step;
}

TORNADO_TASK void bump(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] += 1;
}

TORNADO_TASK void add_arrays(int *out, const int *a, const int *b, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = a[i] + b[i];
}

TORNADO_TASK void fill_evens(int *out, int value, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[2 * i] = value;
}

TORNADO_TASK void gather(int *out, const int *in, const int *index, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] += in[index[i]];
}

TORNADO_TASK void divide(int *out, const int *by, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = 100 / by[i];
}

TORNADO_TASK long total(const int *in, int n)
{
    long sum = 0;
    for (int i = 0; i < n; i++)
        sum += in[i];
    return sum;
}

TORNADO_TASK void nothing(void)
{
}

TORNADO_TASK void chain(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 1; i < n; i++)
        x[i] = x[i - 1] + 1;
}

TORNADO_TASK void add_twice(int *d, const int *s, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        d[i] = s[i] + 1;
        d[i] += s[i];
    }
}

TORNADO_TASK void multiply_add(float *out, const float *a, float b, float c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = a[i] * b + c;
}

TORNADO_TASK void store_scalars(int64_t *out, bool b, int8_t i8, uint16_t u16, int i32, uint64_t u64, float f)
{
    out[0] = b;
    out[1] = (int64_t)i8;
    out[2] = u16;
    out[3] = i32;
    out[4] = (int64_t)u64;
    out[5] = (int64_t)(f * 4);
}

TORNADO_TASK void number_items(tornado_context *context, int *out)
{
    out[context->global_id[0]] = context->global_id[0] + 1;
}

TORNADO_TASK void number_items_together(tornado_context *context, int *out)
{
    out[context->global_id[0]] = context->global_id[0];
    tornado_barrier(context);
    out[context->global_id[0]] += 1;
}

int scale, weights[4], calls;

TORNADO_TASK void weigh(int *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = weights[i % 4] * scale;
    calls++;
}

TORNADO_TASK void bump_view(view v)
{
    for (TORNADO_PARALLEL int i = 0; i < v.length; i++)
        v.data[i] += 1;
}

TORNADO_TASK void bump_rows(int **rows, int row_count, int n)
{
    for (int r = 0; r < row_count; r++)
        for (int i = 0; i < n; i++)
            rows[r][i] += 1;
}

TORNADO_TASK void set_scale(int value)
{
    scale = value;
}

TORNADO_TASK void bump_scale(int *x)
{
    for (TORNADO_PARALLEL int i = 0; i < scale; i++)
        x[i] += 1;
}

int *target;

TORNADO_TASK void bump_target(void)
{
    for (TORNADO_PARALLEL size_t i = 0; i < tornado_array_length(target); i++)
        target[i] += 1;
}

TORNADO_TASK void fill_counted(int *out, int value, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = value;
}

TORNADO_TASK void fill_uncompiled(int *out, int value, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = value;
}

TORNADO_TASK void fill_precompiled(int *out, int value, int n)
{
    fill(out, value, n);
}
