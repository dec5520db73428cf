/* No access leaves its array, and no division ends the process. */
#include <limits.h>
#include <math.h>

#include "tests/support/differential.h"

#define REFUSED .status = TORNADO_ERROR_BOUNDS, .before_launch = true
#define CAUGHT .status = TORNADO_ERROR_BOUNDS

TORNADO_TASK static void difference(const float *x, float *y, int first, int n)
{
    for (TORNADO_PARALLEL int i = first; i < n; i++)
        y[i] = x[i] - x[i - 1];
}

TEST(a_certain_fault_is_refused_before_launch)
{
    float *x = random_array(float, 100), *y = random_array(float, 100);
    assert_task(difference, (x, y, 1, 100));
    assert_task_fails(difference, (x, y, 0, 100), REFUSED,
                      .error = "safety.c:13: x[i - 1] is out of bounds: index -1 of 'x'");
    assert_task_fails(difference, (x, y + 1, 1, 100), REFUSED,
                      .error = "index 99 of 'y', whose indices go from -1 to 98");
    assert_task_fails(difference, (NULL, y, 1, 100), REFUSED, .error = "'x', which has no elements");
    assert_task(difference, (x + 1, y, 0, 99));
    assert_task(difference, (NULL, NULL, 5, 5));
}

TORNADO_TASK static void blur(const int *in, int *out, int rows, int n)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++) {
            int above = i > 0 ? i - 1 : 0, sum = in[above * n + j] + in[i * n + (j + 1) % n];
            if (i + 1 < rows && j > 0)
                sum += in[(i + 1) * n + j - 1];
            out[i * n + j] = sum;
        }
}

TEST(conditions_and_clamps_count_in_a_proof)
{
    int *in = random_array(int, 600), *out = random_array(int, 600);
    assert_task(blur, (in, out, 20, 30), .parallel = "i j");
    assert_task(blur, (in, out, 30, 20), .parallel = "i j");
    assert_task_fails(blur, (in, out, 31, 20), REFUSED, .error = "out of bounds");
}

TORNADO_TASK static void gather(const float *x, const long *index, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = x[index[i]];
}

TEST(an_undecided_access_is_guarded_and_the_device_stays_usable)
{
    float *x = random_array(float, 50), *y = random_array(float, 300);
    long *index = random_between(long, 300, 0, 49);
    const long strays[] = {50, -1, 1L << 40};
    const char *errors[] = {"x[index[i]] is out of bounds: index 50 of 'x'", "index -1 of 'x'",
                            "index 1099511627776"};
    for (int i = 0; i < COUNT_OF(strays); i++) {
        index[123] = strays[i];
        assert_task_fails(gather, (x, index, y, 300), CAUGHT, .error = errors[i]);
        index[123] = 49;
        assert_task(gather, (x, index, y, 300));
    }
}

TORNADO_TASK static void sparse_product(const int *starts, const int *columns, const float *values,
                                        const float *x, float *y, int rows)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[i] = sum;
    }
}

TEST(guards_that_leave_their_loop_still_catch_every_fault)
{
    int *starts = random_array(int, 41), *columns = random_between(int, 800, 0, 29);
    float *values = random_array(float, 800), *x = random_array(float, 30), *y = random_array(float, 40);
    for (int i = 0; i <= 40; i++)
        starts[i] = i * i / 2;
    assert_task(sparse_product, (starts, columns, values, x, y, 40), .parallel = "i");
    columns[700] = 30;
    assert_task_fails(sparse_product, (starts, columns, values, x, y, 40), CAUGHT,
                      .error = "index 30 of 'x'");
    columns[700] = 0;
    starts[40]++;
    assert_task_fails(sparse_product, (starts, columns, values, x, y, 40), CAUGHT, .error = "index 800 of");
    starts[40]--;
    assert_task_fails(sparse_product, (starts, columns, values, NULL, y, 40), CAUGHT,
                      .error = "has no elements");
    starts[40] = -5;
    assert_task(sparse_product, (starts, columns, values, x, y, 40));
}

TORNADO_TASK static int find_zero(const int *x)
{
    int i = 0;
    while (x[i] != 0)
        i++;
    return i;
}

TEST(a_search_stops_at_the_end_of_its_array)
{
    int *x = filled_array(int, 20, 1);
    assert_task_fails(find_zero, (x), CAUGHT, .error = "index 20 of 'x'");
    x[19] = 0;
    assert_task(find_zero, (x));
}

TORNADO_TASK static void digits(const int *x, int *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        int seen[10] = {0};
        seen[x[i] % 10]++;
        y[i] = seen[i % 10];
    }
}

TEST(a_local_array_is_guarded_too)
{
    int *x = random_between(int, 100, 0, 999), *y = random_array(int, 100);
    assert_task(digits, (x, y, 100), .parallel = "i");
    x[50] = -3;
    assert_task_fails(digits, (x, y, 100), CAUGHT, .error = "index -3 of 'seen'");
}

TORNADO_TASK static void wrap(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[(unsigned char)i] = i;
}

TEST(an_index_that_wraps_is_not_taken_at_its_word)
{
    int *x = random_array(int, 256);
    assert_task(wrap, (x, 256), .parallel = "i");
    assert_task(wrap, (x, 700), .sequential = 1);
}

TORNADO_TASK static void divide(const int *a, const int *b, int *c, int by, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        c[i] = a[i] / b[i] + (b[i] > 1 ? a[i] % (b[i] - 1) : 0) + i / by;
}

TEST(division_by_zero_is_an_error)
{
    int *a = random_array(int, 100), *b = random_between(int, 100, 1, 3), *c = random_array(int, 100);
    assert_task(divide, (a, b, c, 7, 100), .parallel = "i");
    assert_task_fails(divide, (a, b, c, 0, 100), .status = TORNADO_ERROR_DIVISION_BY_ZERO,
                      .error = "by zero");
    assert_task(divide, (a, b, c, 0, 0));
    b[40] = 0;
    assert_task_fails(divide, (a, b, c, 7, 100), .status = TORNADO_ERROR_DIVISION_BY_ZERO,
                      .error = "safety.c:");
    b[40] = -1;
    assert_task(divide, (a, b, c, -1, 100));
    a[40] = INT_MIN;
    assert_task_fails(divide, (a, b, c, 7, 100), .status = TORNADO_ERROR_DIVISION_BY_ZERO,
                      .error = "overflows");
}

TORNADO_TASK static void in_blocks(int *x, int n, int size)
{
    for (TORNADO_PARALLEL int block = 0; block < n / size; block++)
        x[block] = block;
}

TEST(so_is_one_in_a_loop_bound)
{
    int *x = random_array(int, 100);
    assert_task_fails(in_blocks, (x, 100, 0), .status = TORNADO_ERROR_DIVISION_BY_ZERO, .error = "safety.c:");
    assert_task(in_blocks, (x, 100, 3), .parallel = "block");
}

TEST(a_misaligned_pointer_is_refused)
{
    float *x = random_array(float, 100), *y = random_array(float, 100);
    assert_task_fails(difference, ((const float *)((char *)x + 2), y, 1, 50),
                      .status = TORNADO_ERROR_ARGUMENT, .before_launch = true, .error = "'x' is not aligned");
}

TORNADO_TASK static void tally_after_sweeps(long *x, long *counts, const int *key, int rounds, int n)
{
    for (int r = 0; r < rounds; r++) {
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                x[j + 1] = (x[j] + x[i]) % 1000;
        counts[key[r] & 15] += counts[key[r]] % 3 + 1;
    }
}

/* PoCL may run it twice: see compiler/emit/lower.c. */
TEST(runs_the_code_between_a_loop_and_a_guard_once)
{
    long *x = random_array(long, 6), *counts = random_array(long, 16);
    int *key = random_permutation(16);
    assert_task(tally_after_sweeps, (x, counts, key, 1, 5));
    assert_task(tally_after_sweeps, (x, counts, key, 3, 4));
}

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define FIRST(i) x[first[i]]

TORNADO_TASK static void add_clamped(const int *x, const int *first, const int *second, int *y, int n)
{
    for (int i = 0; i < n; i++) {
        y[i] = x[LEAST(first[i], SHRT_MAX)] + x[LEAST(second[i], 1000)];
        y[i] += FIRST(i + 1) + x[LEAST(i, 1)];
    }
}

TEST(an_access_is_quoted_as_it_was_written)
{
    int *x = random_array(int, 50), *y = random_array(int, 9);
    int *first = random_between(int, 10, 0, 49), *second = random_between(int, 9, 0, 49);
    int *const strays[] = {&first[0], &second[3], &first[9]};
    /* The last comes whole from a macro, and must not pass for its neighbour. */
    const char *errors[] = {": x[LEAST(first[i], SHRT_MAX)] is out", ": x[LEAST(second[i], 1000)] is out",
                            ": x[first[i + 1]] is out"};
    for (int i = 0; i < COUNT_OF(strays); i++) {
        *strays[i] = 50;
        assert_task_fails(add_clamped, (x, first, second, y, 9), CAUGHT, .error = errors[i]);
        *strays[i] = 0;
    }
}

TORNADO_TASK static void mark_large(const float *x, int *marks, int n)
{
    for (int i = 0; i < n; i++) {
        unsigned long whole = (unsigned long)x[i];
        if (whole >= 4)
            marks[i + ((long)whole < 0 ? n : 0)] = 1;
    }
}

TEST(a_float_may_become_an_unsigned_long_that_no_long_holds)
{
    float *x = random_between(float, 20, 0, 9);
    int *marks = random_array(int, 20);
    assert_task(mark_large, (x, marks, 20));
    x[7] = 1e19F;
    assert_task_fails(mark_large, (x, marks, 20), CAUGHT, .error = "index 27 of 'marks'");
}

TORNADO_TASK static void mark_wrapped(const unsigned char *bytes, int *marks, int n)
{
    for (int i = 0; i < n; i++)
        if ((long)(bytes[i] + 0x7fffffffffffff80UL) < 0)
            marks[i + 1] = 1;
}

TORNADO_TASK static void step_by_top_bit(char *marks, const unsigned char *steps)
{
    marks[*steps % 3 * 0x8000000000000000UL] = 1;
}

TEST(a_range_does_not_wrap_around)
{
    unsigned char *bytes = filled_array(unsigned char, 20, 200);
    int *marks = random_array(int, 20);
    assert_task(mark_wrapped, (bytes, marks, 19));
    assert_task_fails(mark_wrapped, (bytes, marks, 20), CAUGHT, .error = "index 20 of 'marks'");
    bytes[0] = 1;
    assert_task_fails(step_by_top_bit, ((char *)marks, bytes), CAUGHT, .error = "out of bounds");
}

static int fenced[21]; /* The last one is outside the array. */

/* For a task whose indices differ from one device to another. */
static void stays_inside_the_fence(tornado_plan *plan)
{
    tornado_status status = tornado_plan_execute(plan);
    ck_assert(status == TORNADO_OK || status == TORNADO_ERROR_BOUNDS);
    ck_assert_int_eq(fenced[20], 0);
}

TORNADO_TASK static void mark_from(int *marks, float first, int n)
{
    for (int i = 0; i < n; i++)
        marks[i + (int)first] = 1;
}

TORNADO_TASK static void mark_if_near(int *marks, float first, int n)
{
    int k = (int)first;
    if (k >= 0 && k < 5)
        for (int i = 0; i < n; i++)
            marks[i + k] = 1;
}

TEST(an_argument_may_be_a_float_that_no_int_holds)
{
    int *marks = random_array(int, 25);
    assert_task(mark_from, (marks, 2.5F, 20));
    assert_task_fails(mark_from, (marks, 6.5F, 20), REFUSED, .error = "index 25 of 'marks'");

    ck_assert(tornado_array_wrap(fenced, 20));
    tornado_graph *unchecked = tornado_graph_new("unchecked"), *checked = tornado_graph_new("checked");
    tornado_task(unchecked, "mark", mark_from, &fenced[0], INFINITY, 20);
    tornado_task(checked, "mark", mark_if_near, &fenced[0], INFINITY, 20);
    use_on_each_device(unchecked, stays_inside_the_fence);
    use_on_each_device(checked, stays_inside_the_fence);
    tornado_array_free(fenced);
}

TORNADO_TASK static void mark_past_sum(int *marks, float a, float c, int n)
{
    for (int i = 0; i < n; i++)
        marks[i + (int)(a * a + c)] = 1;
}

TORNADO_TASK static void mark_if_positive(int *marks, float a, float c, int n)
{
    for (int i = 0; i < n; i++)
        if (a * a + c > 0)
            marks[i + 1] = 1;
}

/* The sum is 1 where a device fuses it with the product, and 0 elsewhere. */
TEST(a_device_may_round_otherwise_than_the_host)
{
    const float a = 16777215, c = -(a * a);
    ck_assert(tornado_array_wrap(fenced, 20));
    tornado_graph *index = tornado_graph_new("index"), *condition = tornado_graph_new("condition");
    tornado_task(index, "mark", mark_past_sum, &fenced[0], a, c, 20);
    tornado_task(condition, "mark", mark_if_positive, &fenced[0], a, c, 20);
    use_on_each_device(index, stays_inside_the_fence);
    use_on_each_device(condition, stays_inside_the_fence);
    tornado_array_free(fenced);
}

TORNADO_TASK static unsigned gather_twice(const int *x, const int *index, int n)
{
    unsigned hash = 0;
    for (int i = 0; i < n; i++)
        hash = hash * 3 + x[index[i] + 1] * x[(long)index[i] + 1];
    return hash;
}

TEST(each_of_two_loads_of_one_place_stays_in_bounds)
{
    int *x = random_array(int, 20), *index = random_between(int, 50, 0, 9);
    assert_task(gather_twice, (x, index, 50));
    index[7] = 1 << 30;
    assert_task_fails(gather_twice, (x, index, 50), CAUGHT, .error = "index 1073741825 of 'x'");
}
