#include "tests/normalise/samples/sample.h"

static void sweep(int *to, const int *from, int n)
{
    for (int i = 1; i < n; i++)
        to[i] = (from[i - 1] + from[i + 1]) % 100;
}

/* A third loop over i would be a copy that can't run. */
#define TWO_COPIES COUNTED, "for i.1 in", "!for i.2 in", "!NULL"

SAMPLE(swaps, TWO_COPIES)
{
    for (int t = 0; t < m; t++) {
        sweep(a, b, n);
        int *spare = a;
        a = b;
        b = spare;
    }
    return a[1];
}

SAMPLE(swaps_halves, TWO_COPIES)
{
    int *now = a + 1, *next = a + n + 8;
    for (int t = 0; t < m; t++) {
        sweep(next, now, n);
        int *spare = now;
        now = next;
        next = spare;
    }
    return now[1];
}

SAMPLE(alternates, TWO_COPIES)
{
    for (int t = 0; t < m; t++)
        sweep(t & 1 ? a : b, t % 2 == 0 ? a : b, n);
    return 0;
}

SAMPLE(buffer_table, TWO_COPIES, "!declare")
{
    int *buffers[2] = {a, b};
    for (int t = 0; t < m; t++)
        sweep(buffers[(t + 1) % 2], buffers[t % 2], n);
    return 0;
}

SAMPLE(flipped_index, "for i.1 in", "!for i.2 in", "!NULL")
{
    int *buffers[] = {a, b}, current = 0;
    while (buffers[current][1] != n && m-- > 0) {
        sweep(buffers[1 - current], buffers[current], n);
        current ^= 1;
    }
    return buffers[current][1];
}

SAMPLE(rotates, COUNTED, "for i.2 in", "!for i.3 in")
{
    int *past = a, *now = b, *next = b + 100;
    for (int t = 0; t < m; t++) {
        for (int i = 0; i < n; i++)
            next[i] = now[i] - past[i];
        int *spare = past;
        past = now;
        now = next;
        next = spare;
    }
    return 0;
}

SAMPLE(chooses_each_time, COUNTED, "!for i.1 in")
{
    int local[16] = {0};
    for (int i = 0; i < n; i++) {
        int *to = b[i] > 10 ? a : b[i] > 5 ? b + 50 : local;
        to[i] += i;
    }
    return local[3];
}

SAMPLE(fills_a_table, "!declare", "!for k")
{
    int *rows[3];
    for (int k = 0; k < 3; k++)
        rows[k] = (k == 1 ? b : a) + k * (n + 2);
    for (int i = 0; i < n; i++)
        rows[b[i + 100] % 3][i] = m;
    return 0;
}

typedef struct view {
    int *data;
    int weights[3];
} view;

static int weighted(view v, int i)
{
    return v.data[i] * v.weights[i % 3];
}

SAMPLE(pointer_beside_an_array, COUNTED)
{
    view v = {b, {1, m, 3}};
    for (int i = 0; i < n; i++)
        a[i] = weighted(v, i);
    return 0;
}

SAMPLE(compares_pointers, "!NULL")
{
    int local, *found = NULL;
    for (int i = 0; i < n; i++)
        if (a[i] == m)
            found = a + i;
    return (found ? (int)(found - a) : -1) * 8 + (a == b) * 4 + (&local == a) * 2 + (a + n < a + m);
}

SAMPLE(only_null, "NULL[")
{
    int *none = NULL;
    return n > 100 ? none[m] : 0; // NOLINT(clang-analyzer-core.NullDereference): that is the case
}

SAMPLE(stores_a_pointer, "?pointers.c:", "?can't store a pointer")
{
    *(int **)a = b;
    return 0;
}
