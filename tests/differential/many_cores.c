/* What only happens with more cores than most machines for testing have. Meson has hwloc pretend to 16. */
#include "core/devices/device.h"
#include "tests/support/differential.h"

TORNADO_TASK static void centre(const int *x, int *y, int channels, int n)
{
    for (TORNADO_PARALLEL int c = 0; c < channels; c++) {
        int sum = 0;
        for (int i = 0; i < n; i++)
            sum += x[c * n + i];
        for (int i = 0; i < n; i++)
            y[c * n + i] = x[c * n + i] - sum / n;
    }
}

TEST(a_few_long_rows_are_each_shared)
{
    int n = 300007, *x = random_array(int, 3 * n), *y = random_array(int, 3 * n);
    /* A container's quota limits even those. */
    bool has_cores = test_devices()->items[0]->target.compute_units >= 6;
    assert_task(centre, (x, y, 3, n), .host_schedule = has_cores ? "in partial results" : NULL);
    assert_task(centre, (x, y, 300, 3000), .parallel = "c");
}

TORNADO_TASK static void column_sums(const int *x, int *sums, int rows, int columns)
{
    for (TORNADO_PARALLEL int j = 0; j < columns; j++) {
        int sum = j;
        for (int i = 0; i < rows; i++)
            sum += x[i * columns + j];
        sums[j] = 2 * sum;
    }
}

TEST(a_few_long_columns_are_split)
{
    int rows = 60001, columns = 71, *x = random_array(int, rows *columns), *sums = random_array(int, columns);
    bool has_cores = test_devices()->items[0]->target.compute_units > 1;
    assert_task(column_sums, (x, sums, rows, columns), .host_schedule = has_cores ? "pieces" : NULL);
}

TORNADO_TASK static long shrink(int *x, int n)
{
    long total = 0;
    for (int length = n; length > 0; length -= 1 + length / 64)
        for (TORNADO_PARALLEL int i = 0; i < length; i++) {
            x[i] = (x[i] + i) % 1000;
            total += x[i];
        }
    return total;
}

TEST(launches_of_any_number_of_groups)
{
    int n = 200003, *x = random_array(int, n);
    assert_task(shrink, (x, n), .parallel = "i");
}

TORNADO_TASK static void count_in_rows(const unsigned char *x, int *counts, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            counts[x[i * n + j]] += j & 3;
}

TEST(runs_that_split_rows)
{
    int n = 250007, *counts = random_array(int, 17);
    unsigned char *x = random_array(unsigned char, 5 * n);
    assert_task(count_in_rows, (x, counts, 5, n), .parallel = "i j");
}
