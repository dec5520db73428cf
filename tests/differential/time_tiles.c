/* Time loops around sweeps. Sizes are small, so tiling is forced. huge.c tests when it pays. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/differential.h"

#define TILED "tiled in time"

__attribute__((constructor)) static void force_tiling(void)
{
    setenv("TORNADO_TIME_TILING", "always", 0);
}

/* No product is added to anything within a sweep, so the results are exact on every device. */
static inline void relax(const float *from, float *to, int rows, int columns)
{
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++)
            to[i * columns + j] = (from[i * columns + j - 1] + from[i * columns + j + 1] +
                                   from[(i - 1) * columns + j] + from[(i + 1) * columns + j]) *
                                  0.24F;
}

TORNADO_TASK static void alternate(float *a, float *b, int rows, int columns, int steps)
{
    for (int t = 0; t < steps; t++) {
        relax(a, b, rows, columns);
        relax(b, a, rows, columns);
    }
}

TEST(sweeps_that_alternate)
{
    int rows = test_size(90, 21), columns = test_size(300, 32);
    float *a = random_array(float, rows *columns), *b = random_array(float, rows *columns);
    assert_task(alternate, (a, b, rows, columns, test_size(12, 3)), .explains = TILED);
}

TORNADO_TASK static void swap(float *a, float *b, int rows, int columns, int steps)
{
    for (int t = 0; t < steps; t++) {
        relax(a, b, rows, columns);
        float *old = a;
        a = b;
        b = old;
    }
}

TEST(pointers_that_swap_for_any_steps_and_sizes)
{
    float *a = random_array(float, 41 * 53), *b = random_array(float, 41 * 53);
    assert_task(swap, (a, b, test_size(41, 21), test_size(53, 33), 7), .explains = TILED);
    for (int steps = test_size(8, -1); steps >= 0; steps--)
        assert_task(swap, (a, b, 41, 53, 3 * steps));
    for (int side = test_size(40, 0); side > 0; side -= 13)
        assert_task(swap, (a + 1, b, side, side + 3, 7));
}

TORNADO_TASK static void by_parity(double *a, double *b, int n, int first, int last)
{
    for (int t = first; t <= last; t++) {
        double *from = t % 2 ? b : a, *to = t % 2 ? a : b;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (i == 0 || j == 0 || i == n - 1 || j == n - 1)
                    to[i * n + j] = from[i * n + j] + t;
                else
                    to[i * n + j] = (from[(i - 1) * n + j - 1] + from[(i + 1) * n + j + 1]) / 2;
    }
}

TEST(buffers_by_parity_and_a_test_for_the_boundary)
{
    int n = test_size(39, 26);
    double *a = random_array(double, n *n), *b = random_array(double, n *n);
    assert_task(by_parity, (a, b, n, 1, test_size(13, 7)), .explains = TILED);
}

TORNADO_TASK static void blur_and_copy_back(uint8_t *image, uint8_t *blurred, int rows, int columns,
                                            int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; j++) {
                int sum = t;
                for (int di = -1; di <= 1; di++) {
                    for (int dj = -1; dj <= 1; dj++) {
                        int y = i + di < 0 ? 0 : i + di >= rows ? rows - 1 : i + di;
                        int x = j + dj < 0 ? 0 : j + dj >= columns ? columns - 1 : j + dj;
                        sum += image[y * columns + x];
                    }
                }
                blurred[i * columns + j] = (uint8_t)sum;
            }
        }
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++)
                image[i * columns + j] = blurred[i * columns + j];
    }
}

TEST(clamps_and_a_copy_back)
{
    uint8_t *image = random_array(uint8_t, 35 * 56), *blurred = random_array(uint8_t, 35 * 56);
    assert_task(blur_and_copy_back, (image, blurred, test_size(35, 16), test_size(56, 40), test_size(8, 3)),
                .explains = TILED);
}

static inline void mix_on_torus(const unsigned *from, unsigned *to, int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            to[i * n + j] = 3 * from[(i + n - 1) % n * n + j] + 5 * from[(i + 1) % n * n + j] +
                            7 * from[i * n + (j ? j - 1 : n - 1)] + from[i * n + (j + 2) % n];
}

TORNADO_TASK static void torus(unsigned *a, unsigned *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        mix_on_torus(a, b, n);
        mix_on_torus(b, a, n);
    }
}

TEST(boundaries_that_wrap)
{
    int n = test_size(43, 28);
    unsigned *a = random_array(unsigned, n *n), *b = random_array(unsigned, n *n);
    assert_task(torus, (a, b, n, test_size(6, 3)), .explains = TILED);
}

TORNADO_TASK static void rod(unsigned *a, unsigned *b, const unsigned *weight, const unsigned *source, int n,
                             int steps)
{
    for (int t = 0; t < steps; t++) {
        unsigned now = source[t];
        for (int i = 0; i < n - 5; i++)
            b[i + 3] = weight[i] * a[i] + a[i + 5] + now;
        for (int i = 0; i < n; i++) {
            if (i < 3 || i >= n - 2)
                continue;
            a[i] = b[i - 1] ^ b[i + 1];
        }
    }
}

TEST(one_axis_with_coefficients)
{
    int n = test_size(4501, 150);
    unsigned *a = random_array(unsigned, n), *b = random_array(unsigned, n);
    unsigned *weight = random_array(unsigned, n - 5), *source = random_array(unsigned, 10);
    assert_task(rod, (a, b, weight, source, n, test_size(10, 3)), .explains = TILED);
}

TORNADO_TASK static void solid(int n, unsigned (*a)[n][n], unsigned (*b)[n][n], int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    b[i][j][k] =
                        3 * a[i - 1][j][k] + a[i + 1][j + 1][k] + a[i][j - 1][k + 1] + a[i][j][k - 1];
        unsigned(*old)[n][n] = a;
        a = b;
        b = old;
    }
}

TEST(three_axes_on_cores)
{
    int n = test_size(22, 9);
    unsigned *a = random_array(unsigned, n *n *n), *b = random_array(unsigned, n *n *n);
    assert_task(solid, (n, (void *)a, (void *)b, 9), .cpu_schedule = TILED);
}

TORNADO_TASK static void fields(unsigned *ex, unsigned *ey, unsigned *hz, int rows, int columns, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < rows; i++)
            for (int j = 0; j < columns; j++)
                ey[i * columns + j] -= 3 * (hz[i * columns + j] - hz[(i - 1) * columns + j]);
        for (int i = 0; i < rows; i++)
            for (int j = 1; j < columns; j++)
                ex[i * (columns + 1) + j] -= hz[i * columns + j] - hz[i * columns + j - 1];
        for (int i = 0; i < rows - 1; i++)
            for (int j = 0; j < columns; j++)
                hz[i * columns + j] -= ex[i * (columns + 1) + j + 1] - ex[i * (columns + 1) + j] +
                                       ey[(i + 1) * columns + j] - ey[i * columns + j];
    }
}

TEST(fields_in_place_on_cores)
{
    int rows = test_size(50, 14), columns = test_size(90, 20), cells = rows * (columns + 1);
    unsigned *ex = random_array(unsigned, cells), *ey = random_array(unsigned, cells);
    unsigned *hz = random_array(unsigned, cells);
    assert_task(fields, (ex, ey, hz, rows, columns, 7), .cpu_schedule = TILED);
}

TORNADO_TASK static void wave(unsigned *before, unsigned *now, unsigned *next, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            next[i] = 3 * now[i - 1] + now[i + 1] - before[i];
        unsigned *oldest = before;
        before = now;
        now = next;
        next = oldest;
    }
}

TEST(three_buffers_in_turn_on_cores)
{
    int n = test_size(3000, 200);
    unsigned *a = random_array(unsigned, n), *b = random_array(unsigned, n), *c = random_array(unsigned, n);
    assert_task(wave, (a, b, c, n, 20), .cpu_schedule = TILED);
}

TORNADO_TASK static void insulated(int rows, int columns, unsigned (*u)[rows][columns], int steps)
{
    for (int t = 0; t < steps; t++) {
        unsigned(*from)[columns] = u[t % 2], (*to)[columns] = u[(t + 1) % 2];
        for (int i = 1; i < rows - 1; i++)
            for (int j = 1; j < columns - 1; j++)
                to[i][j] = 3 * from[i - 1][j] + 5 * from[i + 1][j] + 7 * from[i][j - 1] + from[i][j + 1];
        for (int j = 1; j < columns - 1; j++) {
            to[0][j] = to[1][j];
            to[rows - 1][j] = t;
        }
        for (int i = 0; i < rows; i++) {
            to[i][0] = to[i][columns - 2];
            to[i][columns - 1] = to[i][1];
        }
    }
}

TEST(halves_of_one_array_with_loops_for_their_sides)
{
    int rows = test_size(44, 13), columns = test_size(37, 20);
    unsigned *u = random_array(unsigned, 2 * rows * columns);
    assert_task(insulated, (rows, columns, (void *)u, test_size(13, 7)), .explains = TILED);
}

TORNADO_TASK static void set_ends(unsigned *a, unsigned *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            b[i] = 3 * a[i - 1] + a[i + 1];
        b[0] = t;
        b[n - 1] = b[n - 2];
        unsigned *old = a;
        a = b;
        b = old;
    }
}

TEST(statements_for_the_ends)
{
    unsigned *a = random_array(unsigned, 1200), *b = random_array(unsigned, 1200);
    assert_task(set_ends, (a, b, test_size(1200, 100), test_size(11, 7)), .explains = TILED);
}

TORNADO_TASK static void ends_of_rows(unsigned *a, unsigned *b, int rows, int columns, int steps)
{
    while (steps--) {
        for (int i = 0; i < rows; i++) {
            b[i * columns] = a[i * columns] + 1;
            for (int j = 1; j < columns; j++) {
                unsigned sum = 3 * a[i * columns + j - 1];
                for (int k = i > 0 ? i - 1 : 0; k <= (i < rows - 1 ? i + 1 : i); k++)
                    sum += a[k * columns + j];
                b[i * columns + j] = sum;
            }
        }
        memcpy(a, b, sizeof *a * rows * columns);
    }
}

TEST(a_side_within_the_sweep_and_a_flat_copy_on_cores)
{
    int rows = test_size(37, 12), columns = test_size(50, 20);
    unsigned *a = random_array(unsigned, rows *columns), *b = random_array(unsigned, rows *columns);
    assert_task(ends_of_rows, (a, b, rows, columns, 6), .cpu_schedule = TILED);
}

/* Where it must not fire */

TORNADO_TASK static void mirror(unsigned *a, unsigned *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++)
            b[i] = a[n - 1 - i] + 1;
        for (int i = 1; i < n; i++)
            a[i] = 3 * b[i - 1];
    }
}

TORNADO_TASK static void past_the_row(unsigned *a, unsigned *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                b[i * n + j] = 3 * a[i * n + j - 1] + a[i * n + j + 1];
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                a[i * n + j] = b[i * n + j];
    }
}

TEST(not_with_far_neighbours)
{
    unsigned *a = random_array(unsigned, 1600), *b = random_array(unsigned, 1600);
    assert_task(mirror, (a, b, 1600, 6), .never_says = TILED);
    assert_task(past_the_row, (a, b, 40, 6), .never_says = TILED);
}

TORNADO_TASK static void through_table(unsigned *a, unsigned *b, const unsigned *table, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++)
            b[i] = table[a[i - 1]];
        for (int i = 1; i < n; i++)
            a[i] = b[i];
    }
}

TEST(not_with_guards)
{
    unsigned *a = random_array(unsigned, 900), *b = random_array(unsigned, 900);
    unsigned *table = random_array(unsigned, 50);
    for (int i = 0; i < 900; i++)
        table[i % 50] = a[i] %= 50;
    assert_task(through_table, (a, b, table, 900, 6), .never_says = TILED);
}

TORNADO_TASK static void there_and_back(unsigned *a, unsigned *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++)
            b[i] = a[i - 1] + a[i];
        for (int i = 1; i < n; i++)
            a[i] = 3 * b[i];
    }
}

TEST(not_with_arrays_that_overlap)
{
    unsigned *a = random_array(unsigned, 1000);
    assert_task(there_and_back, (a, a + 498, 500, 6), .never_says = TILED);
}
