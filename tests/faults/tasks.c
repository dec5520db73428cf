#include "tests/faults/tasks.h"

TORNADO_TASK void blend(int *middle, const int *held, const int *input, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        middle[i] = held[i] + input[i];
}

TORNADO_TASK void finish(int *output, const int *middle, int offset, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        output[i] = middle[i] + offset;
}

TORNADO_TASK void advance(int *state, int *tally, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        state[i] += i + 1;
        tally[i] += state[i];
    }
}

TORNADO_TASK long total(const int *state, int n)
{
    long sum = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        sum += state[i];
    return sum;
}

TORNADO_TASK void shuffle(int *const *rows, const int *input, const int *held, int n)
{
    for (int row = 0; row < 2; row++)
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            rows[row][i] += input[held[i]];
}
