/* What a change of arguments costs. */
#include "tests/support/differential.h"

#define SIZES test_size(100, 12)

TORNADO_TASK static void set_all(int *x, int value, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = value;
}

TEST(a_plain_map_is_compiled_once)
{
    int *x = random_array(int, 4000), compiles = 0;
    for (int size = 1; size <= SIZES; size++)
        assert_task(set_all, (x, size, 37 * size), .compiles = &compiles);
    ck_assert_int_eq(compiles, 1);
}

TORNADO_TASK static void product(const float *a, const float *b, float *c, int m, int n, int p)
{
    for (TORNADO_PARALLEL int i = 0; i < m; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

TEST(any_number_of_sizes_costs_four_compilations)
{
    float *a = random_array(float, 11000), *b = random_array(float, 11000), *c = random_array(float, 11000);
    int compiles = 0;
    for (int size = 1; size <= SIZES; size++)
        assert_task(product, (a, b + size % 4, c, size, size * 7 % 101, size * 13 % 101),
                    .compiles = &compiles);
    ck_assert_int_le(compiles, 4);
}

TORNADO_TASK static void by_rows(const float *a, const float *b, float *c, float *row, int n, int p)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            row[j] = 0;
        for (int k = 0; k < p; k++)
            for (int j = 0; j < n; j++)
                row[j] += a[i * p + k] * b[k * n + j];
        for (int j = 0; j <= i; j++)
            c[i * n + j] = row[j];
    }
}

TEST(so_does_a_nest_that_is_restructured)
{
    float *a = random_array(float, 11000), *b = random_array(float, 11000), *c = random_array(float, 11000);
    float *row = random_array(float, 101);
    int compiles = 0;
    for (int size = 1; size <= SIZES; size += 3)
        assert_task(by_rows, (a, b, c, row, 2 + size * 7 % 97, 2 + size * 13 % 97), .compiles = &compiles);
    ck_assert_int_le(compiles, 4);
}

TORNADO_TASK static void smooth(const double *in, double *out, int n, int position)
{
    for (TORNADO_PARALLEL int i = 1; i <= n; i++)
        for (TORNADO_PARALLEL int j = 1; j <= n; j++)
            for (TORNADO_PARALLEL int k = position; k <= n; k++)
                out[(i * (n + 2) + j) * (n + 2) + k] =
                    in[((i - 1) * (n + 2) + j) * (n + 2) + k] + in[(i * (n + 2) + j + 1) * (n + 2) + k - 1];
}

/* An analysis explains itself, so silence shows that the precondition was enough. */
TEST(new_sizes_need_no_new_analysis)
{
    double *in = random_array(double, 8000), *out = random_array(double, 8000);
    assert_task(smooth, (in, out, 4, 1), .parallel = "i j k");
    assert_task(smooth, (in, out, 5, 3), .parallel = "i j k");
    for (int n = 7; n < 18; n += 2)
        assert_task(smooth, (in, out, n, n / 2), .is_silent = true);
}
