#include "tests/normalise/samples/sample.h"

int *table, table_length, calls;

TORNADO_TASK void by_pointer(const matrix *in, matrix *out, SPARE const int *ignored, SPARE int unread)
{
    matrix copy = *in;
    for (int i = 0; i < in->rows; i++)
        for (int j = 0; j < copy.columns; j++)
            out->data[j * in->rows + i] = copy.data[i * in->columns + j] + in->data[0];
    out->rows += 1;
}

TORNADO_TASK void by_value(filter f, const int *in)
{
    for (int i = 0; i < f.count; i++)
        for (int k = 0; k < 4; k++)
            f.out[i] += f.taps[k] * in[i + k];
}

TORNADO_TASK void from_file_scope(void)
{
    for (int i = 0; i < table_length; i++)
        table[i] += calls;
    calls++;
}

TORNADO_TASK void swaps_structs(matrix *first, matrix *second, int steps)
{
    while (steps--) {
        for (int i = 0; i < first->rows; i++)
            second->data[i] = first->data[i + 1] + 1;
        matrix *spare = first;
        first = second;
        second = spare;
    }
}

TORNADO_TASK extremes returns_struct(const int *begin, const int *end, const int *bias)
{
    extremes e = {100, (int)tornado_array_length(begin)};
    for (const int *p = begin; p != end; p++) {
        int x = *p + (bias ? *bias : 0);
        e.least = x < e.least ? x : e.least;
        e.most += x;
    }
    return e;
}

TORNADO_TASK void work_item(tornado_context *context, int *out, const int *in, int n)
{
    TORNADO_LOCAL int tile[64];
    int me = context->local_id[0];
    for (int i = context->global_id[0]; i < n; i += context->global_size[0]) {
        tile[me] = in[i];
        tornado_barrier(context);
        out[i] = tile[me];
    }
    for (int i = 0; i < n; i++)
        if (in[i] > out[0])
            out[0] = in[i];
}
