/* Reductions, however they are spelt. Each must run in parallel and give the sequential answer. Stands for
 * TornadoVM's reductions. */
#include <limits.h>
#include <math.h>

#include "tests/support/differential.h"

#define REDUCED .parallel = "i", .explains = "a reduction"
#define BINNED .parallel = "i", .explains = "into bins"
/* Enough for several groups on any device. */
#define LENGTH test_size(70001, 2500)

/* NOLINTBEGIN(bugprone-macro-parentheses): types and statements */

/* One accumulator of each of several types, in one loop. */
#define FOLDS(name, T, start, ...)                                                                           \
    TORNADO_TASK static T name##_task(const T *x, int n)                                                     \
    {                                                                                                        \
        T s = start;                                                                                         \
        for (int i = 0; i < n; i++) {                                                                        \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        return s;                                                                                            \
    }                                                                                                        \
    TEST(name)                                                                                               \
    {                                                                                                        \
        T *x = random_array(T, LENGTH);                                                                      \
        assert_task(name##_task, (x, LENGTH), REDUCED);                                                      \
        assert_task(name##_task, (x, 0));                                                                    \
        assert_task(name##_task, (x, 1));                                                                    \
        assert_task(name##_task, (x, 1027));                                                                 \
    }

FOLDS(sum, float, 100, s += x[i])
FOLDS(difference_of_doubles, double, 0.5, s = s - x[i] * x[i])
FOLDS(sum_through_a_double, float, 0, s += 0.5 * x[i])
FOLDS(fused_sum, float, 0, s = fmaf(x[i], 2, s))
FOLDS(conditional_sum, long, 7, if (x[i] > 3) s += x[i]; else if (x[i] < 0) s--)
FOLDS(wrapping_product, unsigned, 3, s *= 2 * x[i] + 1)
FOLDS(narrow_sum, unsigned char, 9, s += x[i])
FOLDS(minimum_by_if, short, 5, if (x[i] < s) s = x[i])
FOLDS(maximum_by_choice, float, -500, s = s > -x[i] * x[i] - 3 ? s : -x[i] * x[i] - 3)
FOLDS(maximum_by_fmax, double, -INFINITY, s = fmax(s, x[i]))
FOLDS(all_by_short_circuit, int, 5, s = s && x[i] < 17)
FOLDS(any_by_flag, int, 0, if (x[i] == 16) s = 1)
FOLDS(last_match, int, -1, if (x[i] > 14) s = i)
FOLDS(last_value, float, 0, s = x[i] + 1)

/* NOLINTEND(bugprone-macro-parentheses) */

TORNADO_TASK static void statistics(const int *x, float *y, TORNADO_REDUCE long *sum,
                                    TORNADO_REDUCE int *bits, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        y[i] = 0.5F * (float)x[i];
        sum[0] += x[i];
        bits[0] &= x[i] | 0x7000;
        bits[1] |= x[i] * 64 & 0xfff;
        bits[2] ^= x[i] * i;
        if (x[i] > bits[3])
            bits[3] = x[i];
    }
}

TEST(several_beside_a_map)
{
    int *x = random_array(int, LENGTH), *bits = random_array(int, 4);
    float *y = random_array(float, LENGTH);
    long *sum = filled_array(long, 1, 100);
    assert_task(statistics, (x, y, sum, bits, LENGTH), REDUCED);
    assert_task(statistics, (x, y, sum, bits, 0));
}

TORNADO_TASK static void add_up(const float *x, TORNADO_REDUCE float *sum, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        sum[0] += x[i];
}

TEST(starts_from_the_value_that_it_holds)
{
    float *ones = filled_array(float, 1000, 1), *sum = filled_array(float, 1, 100);
    assert_task(add_up, (ones, sum, 1000), REDUCED);
    ck_assert_float_eq(sum[0], 1100);
}

TEST(into_an_element_that_it_also_reads)
{
    float *x = filled_array(float, 20, 1);
    assert_task(add_up, (x, x + 10, 20), .sequential = 1);
}

TEST(strict_math_keeps_the_order)
{
    float *x = random_between(float, 5000, -1, 1), *sum = filled_array(float, 1, 0);
    assert_task(add_up, (x, sum, 5000), .strict_math = true, .sequential = 1, .explains = "strict math");
}

TORNADO_TASK static void extremes(const float *x, const int *keys, float *best, int *where, int rows, int n)
{
    float least = INFINITY;
    int first = -1, row = -1, most = INT_MIN, last = -1;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n; j++) {
            if (x[j * rows + i] < least) {
                least = x[j * rows + i];
                first = j;
                row = i;
            }
            if (keys[i * n + j] >= most) {
                most = keys[i * n + j];
                last = i * n + j;
            }
        }
    }
    best[0] = least;
    where[0] = first, where[1] = row, where[2] = most, where[3] = last;
}

/* There are many ties, and NaN never wins. */
TEST(extremes_with_their_indices)
{
    int n = LENGTH / 7;
    float *x = random_array(float, LENGTH), *best = random_array(float, 1);
    int *keys = random_array(int, LENGTH), *where = random_array(int, 4);
    x[0] = x[LENGTH / 2] = NAN;
    assert_task(extremes, (x, keys, best, where, 7, n), .parallel = "i j");
    assert_task(extremes, (x, keys, best, where, 7, 0));
}

TORNADO_TASK static void total(const double *a, TORNADO_REDUCE double *sum, int rows, int n)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++)
            *sum += a[i * n + j];
}

TEST(over_a_nest)
{
    double *a = random_array(double, LENGTH), *sum = random_array(double, 1);
    assert_task(total, (a, sum, 25, LENGTH / 25), .parallel = "i j");
    assert_task(total, (a, sum, 3, 101), .parallel = "i j");
}

TORNADO_TASK static float normalise(float *x, int n)
{
    float largest = 0;
    for (int i = 0; i < n; i++)
        largest = fmaxf(largest, fabsf(x[i]));
    for (int j = 0; j < n; j++)
        x[j] /= largest;
    return largest;
}

TEST(feeds_the_next_loop)
{
    float *x = random_array(float, LENGTH);
    assert_task(normalise, (x, LENGTH), .parallel = "i j");
}

TORNADO_TASK static void look_alike(const int *x, int *y, int n)
{
    int running = 0, mixed = 1, best = INT_MIN, records = 0, reset = 0;
    for (TORNADO_PARALLEL int a = 0; a < n; a++)
        y[a] = running += x[a];
    for (TORNADO_PARALLEL int b = 0; b < n; b++)
        mixed = (mixed + x[b]) ^ b;
    for (TORNADO_PARALLEL int c = 0; c < n; c++) {
        if (x[c] > best) {
            best = x[c];
            records++;
        }
    }
    for (TORNADO_PARALLEL int d = 0; d < n; d++)
        reset = x[d] ? reset + 1 : 0;
    for (TORNADO_PARALLEL int e = 0; e < n; e++)
        running = x[e] - running;
    y[0] = mixed, y[1] = records, y[2] = reset, y[3] = running;
}

TEST(recurrences_stay_in_order)
{
    int *x = random_array(int, 3000), *y = random_array(int, 3000);
    assert_task(look_alike, (x, y, 3000), .sequential = 5, .in_order = "a b c d e");
}

TORNADO_TASK static void histograms(const unsigned char *key, const float *w, int *counts, float *weights,
                                    float *peaks, unsigned *products, unsigned char *small, long *least,
                                    int n)
{
    for (int i = 0; i < n; i++) {
        counts[key[i]]++;
        weights[key[i]] += w[i];
        if (w[i] > peaks[key[i]])
            peaks[key[i]] = w[i];
        products[key[i] / 2] *= 3;
        small[key[i]] += 3;
        least[key[i]] = least[key[i]] < -i ? least[key[i]] : -i;
    }
}

TEST(into_bins)
{
    int n = test_size(200000, 500);
    unsigned char *key = random_between(unsigned char, n, 0, 200), *small = random_array(unsigned char, 203);
    float *w = random_array(float, n), *weights = random_array(float, 256),
          *peaks = filled_array(float, 256, -9);
    int *counts = random_array(int, 256);
    unsigned *products = filled_array(unsigned, 128, 5);
    long *least = random_array(long, 256);
    assert_task(histograms, (key, w, counts, weights, peaks, products, small + 1, least, n), BINNED);
}

TORNADO_TASK static void scatter(const int *edges, const double *flow, double *nodes, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        nodes[edges[2 * i]] -= flow[i];
        nodes[edges[2 * i + 1]] += flow[i];
    }
}

TEST(into_more_bins_than_a_core_can_copy)
{
    int count = 50000, *edges = random_between(int, 2 * LENGTH, 0, count - 1);
    double *flow = random_array(double, LENGTH), *nodes = random_array(double, count);
    assert_task(scatter, (edges, flow, nodes, LENGTH), BINNED);
}

TORNADO_TASK static void rank(const int *key, int *counts, int *ranks, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        ranks[i] = counts[key[i]]++;
}

TEST(bins_whose_old_values_are_used_stay_in_order)
{
    int *key = random_between(int, 2000, 0, 9), *counts = random_array(int, 10),
        *ranks = random_array(int, 2000);
    assert_task(rank, (key, counts, ranks, 2000), .sequential = 1, .explains = "counts[key[i]]");
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types and statements */
#define EVERY_OPERATOR(T, i, out, ...)                                                                       \
    {                                                                                                        \
        T sum = 3, product = 3, least = 100, most = 1, bits[3] = {127, 64, 5};                               \
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {                                                       \
            T value = (T)x[i];                                                                               \
            sum += i % 64 ? 0 : value;                                                                       \
            product *= i % 400 ? 1 : 2;                                                                      \
            least = value < least ? value : least;                                                           \
            most = most > value ? most : value;                                                              \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        T results[] = {sum, product, least, most, bits[0], bits[1], bits[2]};                                \
        for (int k = 0; k < 7; k++)                                                                          \
            out[k] = (double)results[k];                                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define BITWISE bits[0] &= value | 6, bits[1] |= value & 9, bits[2] ^= value

/* The types that the tests above leave out. */
TORNADO_TASK static void every_operator(const int *x, double (*out)[7], int n){
    EVERY_OPERATOR(int8_t, a, out[0], BITWISE) /* NOLINT(bugprone-signed-char-misuse): a number */
    EVERY_OPERATOR(uint16_t, b, out[1], BITWISE) EVERY_OPERATOR(int64_t, c, out[2], BITWISE)
        EVERY_OPERATOR(uint64_t, d, out[3], BITWISE) EVERY_OPERATOR(_Float16, e, out[4], )
            EVERY_OPERATOR(double, f, out[5], )}

TEST(every_operator_on_other_types)
{
    int *x = random_array(int, 1500);
    void *out = random_array(double, 6 * 7);
    assert_task(every_operator, (x, out, 1500), .parallel = "a b c d e f");
    assert_task(every_operator, (x, out, 0));
}

TORNADO_TASK static void into_locals(const int *x, int *out, int n)
{
    int lowest_at = 0, counts[8] = {0};
    bool all = true, any = false;
    struct candidate {
        int value, at;
    } best = {-99, -1};
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        struct candidate own = {x[i], i};
        if (own.value > best.value)
            best = own;
        if (x[i] < x[lowest_at])
            lowest_at = i;
        all &= x[i] > -17;
        any = any || x[i] == 3;
    }
    for (TORNADO_PARALLEL int j = 0; j < n; j++)
        counts[x[j] & 7]++;
    memcpy(out, counts, sizeof counts);
    out[8] = lowest_at, out[9] = best.at, out[10] = all + 2 * any;
}

TEST(into_structs_flags_indices_and_local_arrays)
{
    int *x = random_array(int, 1500), *out = random_array(int, 11);
    assert_task(into_locals, (x, out, 1500), .parallel = "i j");
}

TORNADO_TASK static void weigh_histograms(const unsigned short *x, int *weights, int rows, int n)
{
    for (int i = 0; i < rows; i++) {
        int counts[4096], weight = 0;
        for (int bin = 0; bin < 4096; bin++)
            counts[bin] = 0;
        for (int k = 0; k < n; k++)
            counts[x[i * n + k] & 4095]++;
        for (int bin = 0; bin < 4096; bin++)
            weight += counts[bin] * (bin & 7);
        weights[i] = weight;
    }
}

TEST(bins_may_lie_in_any_share_of_scratch)
{
    int n = test_size(400000, 1000), *weights = random_array(int, 2);
    unsigned short *x = random_bits(unsigned short, 2 * n);
    assert_task(weigh_histograms, (x, weights, 2, n), .parallel = "i");
}
