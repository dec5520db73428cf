/* Marks that are wrong, and arguments that overlap, still give the sequential answer. */
#include "tests/support/differential.h"

enum {
    N = 700
};

TORNADO_TASK static void prefix_sum(int *a, int n)
{
    for (TORNADO_PARALLEL int i = 1; i < n; i++)
        a[i] += a[i - 1];
}

TEST(a_flow_dependence_is_named)
{
    int *a = random_array(int, N);
    assert_task(prefix_sum, (a, N), .sequential = 1, .in_order = "i", .explains = "a[i - 1]");
}

TORNADO_TASK static void vouched_shift(int *a, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n - 1; i++)
        a[i] = a[i + 1] * 2;
}

TEST(a_proven_dependence_outweighs_the_user)
{
    int *a = random_array(int, N);
    assert_task(vouched_shift, (a, N), .sequential = 1, .in_order = "i");
}

TORNADO_TASK static void delay(const int *in, int *out, int n)
{
    int previous = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        out[i] = previous;
        previous = previous / 2 + in[i];
    }
}

TEST(a_scalar_carries_a_dependence)
{
    int *in = random_array(int, N), *out = random_array(int, N);
    assert_task(delay, (in, out, N), .sequential = 1, .in_order = "i");
}

TORNADO_TASK static void scatter(const int *place, int *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[place[i]] = i;
}

TORNADO_TASK static void vouched_scatter(const int *place, int *out, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++)
        out[place[i]] = i;
}

TEST(an_indirect_store_needs_the_user_to_vouch)
{
    int *repeats = random_between(int, N, 0, 9), *order = random_permutation(N), *out = random_array(int, N);
    assert_task(scatter, (repeats, out, N), .sequential = 1, .in_order = "i");
    assert_task(vouched_scatter, (order, out, N), .parallel = "i");
}

TORNADO_TASK static void down_columns(float *a, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 1; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < columns; j++)
            a[i * columns + j] += a[(i - 1) * columns + j];
}

TEST(only_the_unsafe_loop_of_a_nest_runs_in_order)
{
    float *a = random_array(float, 9 * 301);
    assert_task(down_columns, (a, 9, 301), .sequential = 1, .in_order = "i", .parallel = "j");
}

TORNADO_TASK static void fill_rows(int *a, int rows, int columns, int pitch)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < columns; j++)
            a[i * pitch + j] = i * 1000 + j;
}

TEST(a_proof_does_not_outlive_its_sizes)
{
    int *a = random_array(int, N);
    assert_task(fill_rows, (a, 20, 30, 30), .parallel = "i j");
    assert_task(fill_rows, (a, 20, 30, 29), .sequential = 1, .in_order = "i");
    assert_task(fill_rows, (a, 20, 30, 31), .parallel = "i j");
}

TORNADO_TASK static void add(const int *x, const int *y, int *sum, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        sum[i] = x[i] + y[i];
}

TEST(harmless_overlap_stays_parallel)
{
    int *a = random_array(int, 2 * N), *b = random_array(int, N);
    assert_task(add, (a, a + 1, b, N), .parallel = "i");
    assert_task(add, (a, b, a, N), .parallel = "i");
    assert_task(add, (a, a, a + N, N), .parallel = "i");
}

TEST(a_proof_does_not_outlive_its_pointers)
{
    int *a = random_array(int, 2 * N), *b = random_array(int, N);
    assert_task(add, (a, b, a + N, N), .parallel = "i");
    assert_task(add, (a, b, a + 1, N), .sequential = 1, .in_order = "i");
    assert_task(add, (a + 5, b, a, N), .sequential = 1, .in_order = "i");
    assert_task(add, (a, b, a + N - 1, N), .sequential = 1, .in_order = "i");
}

TORNADO_TASK static void scale_by_first(const float *factor, float *a, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        a[i] *= *factor;
}

TEST(an_invariant_load_may_be_overwritten)
{
    float *a = filled_array(float, N, 2);
    assert_task(scale_by_first, (a + N - 1, a, N - 1), .parallel = "i");
    assert_task(scale_by_first, (a + 100, a, N), .sequential = 1, .in_order = "i");
}

TORNADO_TASK static void widen(const unsigned char *in, unsigned *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = in[i] + 0x01020304U;
}

TEST(overlap_between_types)
{
    unsigned *a = random_bits(unsigned, N);
    assert_task(widen, ((unsigned char *)a + 2, a, N), .sequential = 1, .in_order = "i");
}

TORNADO_TASK static void multiply(const unsigned *a, const unsigned *b, unsigned *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            unsigned sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

TEST(a_product_into_its_own_operand)
{
    unsigned *a = random_array(unsigned, 21 * 21), *b = random_array(unsigned, 21 * 21);
    assert_task(multiply, (a, b, a, 21), .sequential = 1, .parallel = "i", .in_order = "j");
    assert_task(multiply, (a, a, a, 21), .sequential = 2, .in_order = "i j");
}

/* A formula for the range of the first nest's subscripts would use up the whole deadline. */
TORNADO_TASK static void after_hard_questions(int *bins, const int *in, int *out, int n)
{
    for (int i = 0; i < n; i = 2 * i + 1)
        for (int j = 0; j < 3; j++)
            for (int k = 0; k < 3; k++)
                bins[(uint8_t)(((size_t)i * 3 + j) * 3 + k - 2)] -=
                    in[((long)i * n & 131071) + k] + in[((long)i * n & 131071) + j] +
                    in[((long)i * n & 65535) + k] + in[((long)i * n & 65535) + j] +
                    in[((long)i * n & 32767) + k];
    for (TORNADO_PARALLEL int at = 0; at < n; at++)
        out[2 * at] = out[2 * at + 1];
}

TEST(hard_questions_leave_time_for_easy_ones)
{
    int *bins = random_array(int, 256), *in = random_array(int, 131074), *out = random_array(int, 6000);
    for (int n = 2811; n > 2700; n -= 60)
        assert_task(after_hard_questions, (bins, in, out, n), .parallel = "at");
}

TORNADO_TASK static void count_counts(const int *keys, int *bins, int n)
{
    for (int i = 0; i < n; i++) {
        int earlier = bins[keys[i]]++;
        bins[16 + (earlier & 63)]++;
    }
}

TEST(a_bin_that_chooses_another_bin_is_no_reduction)
{
    int *keys = random_between(int, 1000, 0, 15), *bins = filled_array(int, 80, 0);
    assert_task(count_counts, (keys, bins, 1000), .in_order = "i");
}

TORNADO_TASK static void follow_quotients(const unsigned long *x, unsigned long divisor, int *middle, int n)
{
    for (int i = 0; i < n; i++)
        middle[-1 - i] = middle[(long)(x[i] / divisor)] + 1;
}

TEST(an_unsigned_quotient_by_one_may_be_a_negative_long)
{
    unsigned long *x = filled_array(unsigned long, 100, 0);
    int *all = random_array(int, 200);
    assert_task(follow_quotients, (x, 2, all + 100, 100), .parallel = "i");
    for (int i = 0; i < 100; i++)
        x[i] = -i;
    assert_task(follow_quotients, (x, 1, all + 100, 100), .in_order = "i");
}

TORNADO_TASK static void mix_pairs(int *a, int *b, int n)
{
    for (int i = 0; i < n; i++) {
        a[2 * i] = 1;
        a[2 * i + 1] = b[2 * i];
        b[2 * i + 1] += 5;
        a[2 * i] += b[2 * i + 1];
    }
}

TEST(an_iteration_keeps_its_order_through_two_names_for_one_array)
{
    int *a = random_array(int, 2000);
    assert_task(mix_pairs, (a, a, 1000), .parallel = "i");
}
