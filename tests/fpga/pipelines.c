/* What an FPGA makes of a task, so it runs on no other device. */
#include "tests/support/differential.h"

TORNADO_TASK static void blend(float *to, const float *from, int *counts, const int *more, int n)
{
    for (int i = 0; i < n; i++) {
        to[i] = from[i] * 0.5F + 1;
        counts[i] += more[i];
    }
}

TEST(independent_iterations_fill_a_pipeline)
{
    float *x = random_array(float, 300), *y = random_array(float, 300);
    int *a = random_array(int, 300), *b = random_array(int, 300), compiles = 0;
    assert_task(blend, (x + 1, y, a, b + 3, 200), .compiles = &compiles,
                .fpga_schedule = "as a pipeline, with no dependence through memory");
    assert_task(blend, (x, y + 2, a + 5, b, 17), .compiles = &compiles);
    ck_assert_int_eq(compiles, 1);
}

TEST(overlapping_arguments_share_a_port)
{
    float *x = random_array(float, 300);
    int *a = random_array(int, 300), *b = random_array(int, 300);
    assert_task(blend, (x + 1, x, a + 2, a, 200), .in_order = "i");
    assert_task(blend, (x + 1, x, a, b, 200), .in_order = "i");
}

TORNADO_TASK static void count_keys(int *bins, const int *keys, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        bins[keys[i] & 7]++;
}

TEST(updates_of_bins_keep_their_dependence)
{
    int *bins = filled_array(int, 8, 0), *keys = random_array(int, 500);
    assert_task(count_keys, (bins, keys, 500), .fpga_schedule = "as a pipeline that waits for its updates");
}

TORNADO_TASK static void transpose(float *to, const float *from, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            to[j * n + i] = from[i * n + j];
}

TEST(one_bitstream_serves_all_sizes)
{
    float *to = filled_array(float, 40 * 40, 0), *from = random_array(float, 40 * 40);
    int compiles = 0;
    for (int n = 40; n > 2; n /= 2)
        assert_task(transpose, (to, from, n), .compiles = &compiles);
    ck_assert_int_eq(compiles, 1);
}
