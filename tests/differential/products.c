/* Parallel loops around a reduction. However it is spelt, a product gets the same schedule. */
#include <math.h>

#include "tests/support/differential.h"

#define TILED .parallel = "i j", .gpu_schedule = "in local memory", .cpu_schedule = "in vector registers"

/* No size is a multiple of any tile, and each spans more than one. */
#define ROWS test_size(197, 67)
#define COLUMNS test_size(263, 70)
#define DEPTH test_size(301, 19)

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

TEST(square)
{
    int n = test_size(256, 64);
    float *a = random_array(float, (n * n)), *b = random_array(float, (n * n)),
          *c = random_array(float, (n * n));
    assert_task(matmul, (a, b, c, n), TILED);
    assert_task(matmul, (a, a, c, n), TILED);
    assert_task(matmul, (a + 1, b + 2, c + 3, n - 1), TILED);
    for (int size = 0; size < 40; size += size + 1)
        assert_task(matmul, (a, b, c, size));
}

TEST(strict_math_keeps_the_order_of_the_sum)
{
    int n = test_size(150, 40);
    float *a = random_between(float, (n * n), -1, 1), *b = random_between(float, (n * n), -1, 1),
          *c = random_array(float, (n * n));
    assert_task(matmul, (a, b, c, n), .strict_math = true, .parallel = "i j");
}

/* Padding a tile with zeros would turn these into NaN, or spread them. */
TEST(infinities_stay_where_they_belong)
{
    int n = test_size(131, 35);
    float *a = random_between(float, (n * n), 1, 2), *b = filled_array(float, (n * n), 1),
          *c = random_array(float, (n * n));
    a[n * n - 1] = a[n] = b[n - 1] = INFINITY;
    b[n * (n - 1)] = NAN;
    assert_task(matmul, (a, b, c, n), .tolerance = 1e-5, .parallel = "i j");
}

/* c[i][j] starts as `start`, takes `step` for each k, and is stored as `finish`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): types and statements */
#define PRODUCT(name, In, Out, start, step, finish)                                                          \
    TORNADO_TASK static void name##_task(const In *a, const In *b, Out *c, int m, int n, int p)              \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < m; i++)                                                         \
            for (TORNADO_PARALLEL int j = 0; j < n; j++) {                                                   \
                Out sum = start;                                                                             \
                for (int k = 0; k < p; k++)                                                                  \
                    step;                                                                                    \
                c[i * n + j] = finish;                                                                       \
            }                                                                                                \
    }                                                                                                        \
    TEST(name)                                                                                               \
    {                                                                                                        \
        In *a = random_array(In, ROWS * DEPTH), *b = random_array(In, DEPTH * COLUMNS);                      \
        Out *c = random_array(Out, ROWS * COLUMNS + 1);                                                      \
        assert_task(name##_task, (a, b, c, ROWS, COLUMNS, DEPTH), TILED);                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

PRODUCT(rectangular, float, float, 0, sum += a[i * p + k] * b[k * n + j], sum)
PRODUCT(second_transposed, float, float, 0, sum += a[i * p + k] * b[j * p + k], sum)
PRODUCT(first_transposed, float, float, 0, sum += a[k * m + i] * b[k * n + j], sum)
PRODUCT(both_transposed, float, float, 0, sum = b[j * p + k] * a[k * m + i] + sum, sum)
PRODUCT(min_plus, float, float, INFINITY, sum = fminf(sum, a[i * p + k] + b[k * n + j]), sum)
PRODUCT(with_epilogue, float, float, 0, sum += a[i * p + k] * b[k * n + j],
        fmaxf(2 * sum + c[i * n + j] / 2 + b[j], 1))
PRODUCT(subtracting_from_the_output, float, float, c[i * n + j], sum -= a[i * p + k] * b[k * n + j], sum)
PRODUCT(distances, float, float, 0, sum += fabsf(a[i * p + k] - b[j * p + k]), sum)
PRODUCT(doubles, double, double, 0, sum += a[i * p + k] * b[k * n + j], sum)
PRODUCT(integers, int, int, 0, sum += a[i * p + k] * b[k * n + j], sum)
PRODUCT(bytes_into_integers, int8_t, int, 0, sum += a[i * p + k] * b[k * n + j], sum)

TEST(thin_shapes)
{
    static const int shapes[][3] = {{1, 300, 17}, {300, 1, 17}, {40, 50, 1}, {40, 50, 0}, {2, 3, 2000}};
    float *a = random_array(float, 6000), *b = random_array(float, 6000), *c = random_array(float, 2000);
    for (int i = 0; i < COUNT_OF(shapes); i++)
        assert_task(rectangular_task, (a, b, c, shapes[i][0], shapes[i][1], shapes[i][2]));
}

TORNADO_TASK static void in_memory(const float *a, const float *b, float *c, int m, int n, int p)
{
    for (TORNADO_PARALLEL int i = 0; i < m; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (int k = 0; k < p; k++)
                c[i * n + j] += a[i * p + k] * b[k * n + j];
        }
}

TORNADO_TASK static void ikj(const float *a, const float *b, float *c, int m, int n, int p)
{
    for (TORNADO_PARALLEL int i = 0; i < m; i++)
        for (int k = 0; k < p; k++)
            for (TORNADO_PARALLEL int j = 0; j < n; j++)
                c[i * n + j] += a[i * p + k] * b[k * n + j];
}

TORNADO_TASK static void zeroed_ikj(const float *a, const float *b, float *c, int m, int n, int p)
{
    for (int i = 0; i < m; i++) {
        for (int column = 0; column < n; column++)
            c[i * n + column] = 0;
        for (int k = 0; k < p; k++) {
            float scale = a[i * p + k];
            for (int j = 0; j < n; j++)
                c[i * n + j] += scale * b[k * n + j];
        }
    }
}

TORNADO_TASK static void kij(const float *a, const float *b, float *c, int m, int n, int p)
{
    for (int k = 0; k < p; k++)
        for (int i = 0; i < m; i++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * p + k] * b[k * n + j];
}

/* Each step reads what the one before wrote for a neighbour. */
TORNADO_TASK static void skewed(const float *a, float *c, int n)
{
    for (int k = 0; k < n; k++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            c[2 * j + (k & 1)] += a[k] + c[2 * j + 3 - (k & 1)];
}

TEST(loops_are_only_exchanged_where_that_is_safe)
{
    float *a = random_array(float, 12), *c = random_array(float, 40);
    assert_task(skewed, (a, c, 12), .parallel = "j", .in_order = "k");
}

TEST(accumulating_in_the_output)
{
    float *a = random_array(float, (ROWS * DEPTH)), *b = random_array(float, (DEPTH * COLUMNS)),
          *c = random_array(float, (ROWS * COLUMNS));
    assert_task(in_memory, (a, b, c, ROWS, COLUMNS, DEPTH), TILED);
    assert_task(ikj, (a, b, c, ROWS, COLUMNS, DEPTH), TILED);
    assert_task(zeroed_ikj, (a, b, c, ROWS, COLUMNS, DEPTH), TILED);
    assert_task(kij, (a, b, c, ROWS, COLUMNS, DEPTH), TILED);
}

TORNADO_TASK static void batched(int count, int n, const float a[count][n][n], const float b[n][n],
                                 float c[count][n][n])
{
    for (TORNADO_PARALLEL int batch = 0; batch < count; batch++)
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            for (TORNADO_PARALLEL int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++)
                    sum += a[batch][i][k] * b[k][j];
                c[batch][i][j] = sum;
            }
}

TEST(a_batch)
{
    int n = test_size(133, 35);
    void *a = random_array(float, 3 * n * n), *b = random_array(float, (n * n)),
         *c = random_array(float, 3 * n * n);
    assert_task(batched, (3, n, a, b, c), TILED);
}

TORNADO_TASK static void matrix_vector(const float *a, const float *x, float *y, int m, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < m; i++) {
        float sum = 0;
        for (int j = 0; j < n; j++)
            sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
}

TEST(matrix_times_vector)
{
    float *a = random_array(float, (ROWS * COLUMNS)), *x = random_array(float, COLUMNS),
          *y = random_array(float, ROWS);
    assert_task(matrix_vector, (a, x, y, ROWS, COLUMNS), .parallel = "i");
}

TORNADO_TASK static void multiply_from(const float *a, const float *b, float *c, int n, long first, long end)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 1;
            for (long k = first; k < end; k++)
                sum += a[i * n + (k - first)] * b[(k - first) * n + j];
            c[i * n + j] = sum;
        }
}

TEST(a_depth_may_end_at_the_greatest_long)
{
    float *a = random_array(float, 1600), *b = random_array(float, 1600), *c = random_array(float, 1600);
    assert_task(multiply_from, (a, b, c, 40, INT64_MAX - 40, INT64_MAX));
}
