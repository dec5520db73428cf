/* More than 2^31 iterations, and more than 2^31 elements. Direct calls and copies for comparison would take
 * too long, so the answers are worked out. */
#include <unistd.h>

#include "tests/support/differential.h"

static const int64_t count = (1LL << 31) + 1000003;

SUITE_SETUP(check_size)
{
    if (test_size(0, 1))
        suite_skip("TORNADO_TEST_SMALL is set");
    const tornado_device_info *first = tornado_device_get_info(test_devices()->items[0]);
    if (strcmp(first->backend, "opencl") == 0 && first->kind != TORNADO_DEVICE_GPU)
        suite_skip("OpenCL is too slow for this without a GPU");
}

TORNADO_TASK static uint64_t sum_of_counters(int64_t n)
{
    uint64_t sum = 0;
    for (TORNADO_PARALLEL int64_t i = 0; i < n; i++)
        sum += i;
    return sum;
}

TORNADO_TASK static uint64_t sum_over_a_nest(int rows, int columns)
{
    uint64_t sum = 0;
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < columns; j++)
            sum += (int64_t)i * columns + j;
    return sum;
}

static uint64_t sum_below(uint64_t n)
{
    return n * (n - 1) / 2;
}

TEST(more_iterations_than_an_int_counts)
{
    assert_task_equals(sum_below(count), sum_of_counters, (count), .parallel = "i");
    assert_task_equals(sum_below(46349ULL * 46351), sum_over_a_nest, (46349, 46351), .parallel = "i");
}

TORNADO_TASK static void number(uint8_t *bytes, size_t n)
{
    for (TORNADO_PARALLEL size_t i = 0; i < n; i++)
        bytes[i] = (uint8_t)(i + (i >> 28));
}

static uint8_t *huge_array;

/* Spoils what it has checked, for the next device. */
static void check_numbers(tornado_plan *plan)
{
    assert_executes(plan);
    ck_assert_uint_eq(huge_array[count], 0);
    for (int64_t i = count - 1; i >= 0; i -= 65537)
        ck_assert_uint_eq(huge_array[i]++, (uint8_t)(i + (i >> 28)));
}

TEST(more_elements_than_an_int_counts)
{
    if (sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE) < 2 * count)
        SKIP("less than 4 GB of memory are free");
    huge_array = tornado_array_new(uint8_t, count + 1);
    tornado_graph *graph = tornado_graph_new("huge");
    tornado_task(graph, "number", number, huge_array, count);
    use_on_each_device(graph, check_numbers);
    tornado_array_free(huge_array);
}

TORNADO_TASK static void spread(uint64_t *a, uint64_t *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++)
            b[i] = a[i - 1] + a[i];
        for (int i = 1; i < n; i++)
            a[i] = b[i];
    }
}

TEST(time_is_tiled_only_for_many_steps_on_more_than_the_caches_hold)
{
    int n = (int)tornado_device_get_info(test_devices()->items[0])->compute_units << 18;
    n = n < 1 << 25 ? n : 1 << 25;
    uint64_t *a = random_array(uint64_t, n), *b = random_array(uint64_t, n);
    assert_task(spread, (a, b, 4000, 20), .never_says = "tiled in time");
    assert_task(spread, (a, b, n, 2), .never_says = "tiled in time");
    assert_task(spread, (a, b, n, 6), .explains = "tiled in time");
}
