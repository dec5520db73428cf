/* Tasks of several kernels, with control flow and scalars between them. */
#include <math.h>

#include "tests/support/differential.h"

TORNADO_TASK static void diffuse(long *a, long *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            b[i] = a[i - 1] + a[i + 1] - t;
        long *swap = a;
        a = b;
        b = swap;
    }
}

TEST(time_steps_that_swap_two_pointers)
{
    long *a = random_array(long, 500), *b = random_array(long, 500);
    assert_task(diffuse, (a, b, 500, 7), .parallel = "i", .in_order = "t");
    assert_task(diffuse, (a, b, 500, 0));
}

TORNADO_TASK static int factorise(int n, double a[n][n], int *pivots)
{
    int i, j, k;
    for (k = 0; k < n; k++) {
        int p = k;
        double largest = 0;
        for (i = k; i < n; i++)
            if (fabs(a[i][k]) > largest) {
                largest = fabs(a[i][k]);
                p = i;
            }
        if (largest == 0)
            return k + 1;
        pivots[k] = p;
        for (TORNADO_PARALLEL int column = 0; column < n; column++) {
            double swap = a[k][column];
            a[k][column] = a[p][column];
            a[p][column] = swap;
        }
        for (TORNADO_PARALLEL int row = k + 1; row < n; row++) {
            a[row][k] /= a[k][k];
            for (j = k + 1; j < n; j++)
                a[row][j] -= a[row][k] * a[k][j];
        }
    }
    return 0;
}

TEST(a_factorisation_with_pivots)
{
    for (int n = test_size(40, 9); n > 5; n /= 2) {
        double *a = random_between(double, (n * n), -1, 1);
        int *pivots = random_array(int, n);
        assert_task(factorise, (n, (void *)a, pivots), .parallel = "column row", .in_order = "k",
                    .tolerance = 1e-9);
        for (int i = 0; i < n; i++)
            a[i * n + 3] = 0;
        assert_task(factorise, (n, (void *)a, pivots), .tolerance = 1e-9);
    }
}

TORNADO_TASK static int settle(int *level, int *next, int n)
{
    int rounds = 0, changed;
    do {
        changed = 0;
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {
            next[i] = i > 0 && level[i - 1] + 1 < level[i] ? level[i - 1] + 1 : level[i];
            if (next[i] != level[i])
                changed = 1;
        }
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            level[j] = next[j];
        rounds++;
    } while (changed);
    return rounds;
}

TEST(a_loop_that_runs_until_nothing_changes)
{
    int *level = random_array(int, 300), *next = random_array(int, 300);
    assert_task(settle, (level, next, 300), .parallel = "i j");
}

TORNADO_TASK static float rescale(float *x, const int *count, int n)
{
    float table[16];
    for (int k = 0; k < 16; k++)
        table[k] = (k ? table[k - 1] : x[0]) + 0.5F;
    for (int k = 0; k < n; k++)
        if (x[k] > 100)
            return -1;
    for (TORNADO_PARALLEL int i = 1; i < count[0]; i++)
        x[i] *= table[i % 16];
    return x[1] + table[3];
}

TEST(values_and_arrays_pass_between_kernels)
{
    float *x = random_array(float, 200);
    int *count = filled_array(int, 1, 150);
    assert_task(rescale, (x, count, 200), .parallel = "i");
    x[170] = 101;
    assert_task(rescale, (x, count, 200));
}

TORNADO_TASK static void triangles(int *a, int n)
{
    int i, j;
    for (i = 0; i < n; i++)
        for (j = 0; j < i; j++) {
            int swap = a[i * n + j];
            a[i * n + j] = a[j * n + i];
            a[j * n + i] = swap;
        }
}

TEST(a_triangular_nest)
{
    int *a = random_array(int, 2500);
    assert_task(triangles, (a, 50), .parallel = "i");
    assert_task(triangles, (a, 33), .parallel = "i");
}

TORNADO_TASK static void medians(const float *x, float *y, int n, int width)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float window[width];
        for (int k = 0; k < width; k++) {
            int at = k;
            for (; at > 0 && window[at - 1] > x[i + k]; at--)
                window[at] = window[at - 1];
            window[at] = x[i + k];
        }
        y[i] = window[width / 2];
    }
}

TEST(each_iteration_has_its_own_variable_length_array)
{
    float *x = random_array(float, 200), *y = random_array(float, 200);
    assert_task(medians, (x, y, 190, 5), .parallel = "i");
    assert_task(medians, (x, y, 180, 11), .parallel = "i");
}

TORNADO_TASK static int nothing_to_share(int a, int b)
{
    return a > b ? a - b : b * 2;
}

TEST(a_task_with_no_parallel_loop_says_so)
{
    assert_task(nothing_to_share, (3, 4), .explains = "has no parallel loop");
}
