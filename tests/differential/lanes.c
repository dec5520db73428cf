/* Loops whose iterations a core runs side by side, in the lanes of vectors. */
#include <math.h>

#include "core/devices/device.h"
#include "tests/support/differential.h"

/* Lanes that part ways */

TORNADO_TASK static void collatz(const unsigned *starts, int *steps, int limit, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        unsigned x = starts[i];
        int count = 0;
        while (x != 1) {
            if (++count == limit)
                break;
            if (x % 2 == 0) {
                x /= 2;
                continue;
            }
            x = 3 * x + 1;
        }
        steps[i] = count;
    }
}

TEST(lanes_leave_a_loop_apart)
{
    static const int lengths[] = {1001, 1, 7, 64, 97};
    unsigned *starts = random_between(unsigned, 1001, 1, 999);
    int *steps = filled_array(int, 1001, -1);
    for (int i = 0; i < COUNT_OF(lengths); i++)
        assert_task(collatz, (starts, steps, 90 - i, lengths[i]),
                    .host_schedule = i ? NULL : "masked as they finish");
}

TORNADO_TASK static void first_factors(const int *x, const int *divisors, long *found, int count, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        for (int j = x[i] % 3; j < count - i % 4; j++)
            for (int k = 0; k < j; k++) {
                if (divisors[k] == j)
                    break;
                if (divisors[j] && (x[i] + k) % 7 == divisors[j]) {
                    found[i] = x[i] / divisors[j] + k;
                    goto next;
                }
            }
        found[i] -= 1;
    next:;
    }
}

TEST(jumps_from_nested_loops)
{
    int *x = random_between(int, 333, 0, 99), *divisors = random_between(int, 12, 0, 6);
    long *found = random_array(long, 333);
    assert_task(first_factors, (x, divisors, found, 12, 333), .parallel = "i");
}

TORNADO_TASK static void sort_windows(const float *x, float *medians, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float window[9];
        for (int k = 0; k < 9; k++)
            window[k] = x[i + k];
        for (int k = 0; k < 9; k++)
            for (int m = 0; m < 8; m++)
                if (window[m + 1] < window[m]) {
                    float lower = window[m + 1];
                    window[m + 1] = window[m];
                    window[m] = lower;
                }
        medians[i] = window[4] + window[i % 9];
    }
}

TEST(each_lane_has_its_own_array)
{
    float *x = random_array(float, 508), *medians = random_array(float, 500);
    assert_task(sort_windows, (x, medians, 500), .host_schedule = "lanes");
}

TORNADO_TASK static void up_to_the_limit(long first, long end, int *out)
{
    for (TORNADO_PARALLEL long i = first; i < end; i++)
        out[i - first] = (int)(i >> 1);
}

TEST(counters_do_not_overflow)
{
    int *out = random_array(int, 301);
    assert_task(up_to_the_limit, (INT64_MAX - 301, INT64_MAX, out), .host_schedule = "lanes");
    assert_task(up_to_the_limit, (INT64_MAX - 3, INT64_MAX, out + 1));
    assert_task(up_to_the_limit, (INT64_MIN, INT64_MIN + 5, out));
}

/* Irregular accesses */

#define LOOK_UP(name, T)                                                                                     \
    TORNADO_TASK static void name(const T *table, const int *keys, const int *places, __typeof__(T) *out,    \
                                  int n)                                                                     \
    {                                                                                                        \
        for (TORNADO_INDEPENDENT int i = 0; i < n; i++) {                                                    \
            T x = out[places[i]];                                                                            \
            for (int k = 0; k < 50; k++)                                                                     \
                x = x < 9 ? x + 3 : x - 7;                                                                   \
            if (keys[i] >= 0)                                                                                \
                out[places[i]] = x + table[keys[i]];                                                         \
        }                                                                                                    \
    }
LOOK_UP(look_up_bytes, signed char)
LOOK_UP(look_up_floats, float)
LOOK_UP(look_up_doubles, double)

TEST(gathers_and_scatters)
{
    int *keys = random_array(int, 203), *places = random_permutation(203);
    signed char *bytes = random_array(signed char, 17), *out_bytes = random_array(signed char, 203);
    float *floats = random_array(float, 17), *out_floats = random_array(float, 203);
    double *doubles = random_array(double, 17), *out_doubles = random_array(double, 203);
    assert_task(look_up_bytes, (bytes, keys, places, out_bytes, 203), .host_schedule = "lanes");
    assert_task(look_up_floats, (floats, keys, places, out_floats, 203), .host_schedule = "lanes");
    assert_task(look_up_doubles, (doubles, keys, places, out_doubles, 203), .host_schedule = "lanes");
}

TEST(a_guard_names_its_lane)
{
    float *table = random_array(float, 17), *out = random_array(float, 203);
    int *keys = random_array(int, 203), *places = random_permutation(203);
    for (int i = 37; i < 203; i += 165) {
        keys[i] = 1234;
        assert_task_fails(look_up_floats, (table, keys, places, out, 203), .status = TORNADO_ERROR_BOUNDS,
                          .error = "1234");
        keys[i] = -1234;
    }
}

TORNADO_TASK static void warp(const float *x, const int *rows, const int *columns, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float value = x[rows[i] * 64L + columns[i]];
        for (int k = 0; k < 20; k++)
            value = value < 3 ? value + 2 : value - 5;
        y[i] = value;
    }
}

TEST(guards_of_sums_are_exact)
{
    float *x = random_array(float, 64 * 64), *y = random_array(float, 100);
    int *rows = random_between(int, 100, 0, 62), *columns = random_between(int, 100, -64, 63);
    rows[5] = 1 << 24;
    columns[5] = -(1 << 30);
    assert_task(warp, (x + 64, rows, columns, y, 100), .host_schedule = "lanes");
    /* Its low 32 bits are those of a valid offset. */
    columns[5] = 0;
    assert_task_fails(warp, (x + 64, rows, columns, y, 100), .status = TORNADO_ERROR_BOUNDS,
                      .error = "1073741824");
    rows[5] = 63;
    assert_task_fails(warp, (x + 64, rows, columns, y, 100), .status = TORNADO_ERROR_BOUNDS, .error = "4032");
}

/* Reductions */

TORNADO_TASK static void row_facts(const float *x, float *facts, int *places, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        const float *row = x + i * columns;
        float least = row[0], most = row[0], sum = -0.0F;
        int place = 0;
        for (int j = 0; j < columns; j++)
            most = fmaxf(most, row[j]);
        for (int j = 0; j < columns; j++)
            if (row[j] < least) {
                least = row[j];
                place = j;
            }
        for (int j = 0; j < columns; j++)
            if (row[j] <= 2)
                sum += row[j];
        facts[3 * i] = least;
        facts[3 * i + 1] = most;
        facts[3 * i + 2] = sum;
        places[i] = place;
    }
}

TEST(inner_reductions)
{
    int rows = 9, columns = 301;
    float *x = random_array(float, rows *columns), *facts = random_array(float, 3 * rows);
    int *places = random_array(int, rows);
    x[0] = x[columns + 17] = x[3 * columns - 1] = NAN;
    for (int j = 0; j < columns; j++) {
        x[3 * columns + j] = NAN;
        x[4 * columns + j] = -0.0F;
    }
    assert_task(row_facts, (x, facts, places, rows, columns), .host_schedule = "its own partial result");
    assert_task(row_facts, (x, facts, places, rows, 5), .parallel = "i");
}

TORNADO_TASK static void row_sums(const float *x, float *sums, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float sum = 0;
        for (int j = 0; j < columns; j++)
            sum += x[i * columns + j];
        sums[i] = sum;
    }
}

TEST(strict_math_keeps_the_order)
{
    float *x = random_between(float, 40 * 300, -1, 1), *sums = random_array(float, 40);
    assert_task(row_sums, (x, sums, 40, 300), .strict_math = true, .in_order = "j");
}

/* Edges */

TORNADO_TASK static void smooth(const float *x, float *y, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = j == 0 || j == n - 1 ? 1 : x[i * n + (j + 1) % n] - x[i * n + (j + n - 1) % n];
            for (int u = -1; u <= 1; u++)
                for (int v = -2; v <= 3; v++)
                    if (i + u >= 0 && i + u < rows && j + v >= 0 && j + v < n)
                        sum += x[(i + u) * n + j + v];
            for (int v = -4; v <= 4; v++)
                sum += x[i * n + (j + v < 0 ? 0 : j + v >= n ? n - 1 : j + v)];
            for (int k = j < 3 ? 0 : j - 3; k < (j + 2 > n ? n : j + 2); k++)
                sum -= x[i * n + k];
            y[i * n + j] = sum;
        }
}

TEST(an_interior_without_edge_tests)
{
    static const int widths[] = {300, 1, 9, 45};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        float *x = random_array(float, 7 * widths[i]), *y = random_array(float, 7 * widths[i]);
        assert_task(smooth, (x, y, 7, widths[i]), .host_schedule = i ? NULL : "no edge tests");
    }
}

/* Memory */

TORNADO_TASK static void column_moments(const float *a, const float *weights, double *out, int rows,
                                        int columns)
{
    for (TORNADO_PARALLEL int j = 0; j < columns; j++) {
        float top = a[j], sum = 0;
        double decayed = j;
        for (int i = 1; i < rows; i++) {
            sum += a[i * columns + j] * weights[i];
            decayed = decayed > 8 ? a[i * columns + j] - top : decayed + 1;
        }
        out[j] = sum + decayed * top;
    }
}

TEST(columns_in_strips)
{
    int rows = 70, columns = test_size(2999, 300);
    float *a = random_array(float, rows *columns), *weights = random_array(float, rows);
    double *out = random_array(double, columns);
    assert_task(column_moments, (a, weights, out, rows, columns), .host_schedule = "in strips");
}

TORNADO_TASK static void turn_and_add(const short *a, const double *b, const float *c, float *out, int count,
                                      int m, int n)
{
    for (TORNADO_PARALLEL int p = 0; p < count; p++)
        for (TORNADO_PARALLEL int i = 0; i < m; i++)
            for (TORNADO_PARALLEL int j = 1; j < n; j++)
                out[(p * m + i) * n + j] += (float)(a[(p * n + j) * m + i] + b[j * m + i]) + c[i * n + j];
}

TEST(turned_tiles)
{
    int m = test_size(131, 35), n = test_size(261, 37);
    short *a = random_array(short, 2 * m * n);
    double *b = random_array(double, m *n);
    float *c = random_array(float, m *n), *out = random_array(float, 2 * m * n);
    assert_task(turn_and_add, (a, b, c, out, 2, m, n), .host_schedule = "turned in registers");
}

TORNADO_TASK static void shift_and_turn(const float *x, float *shifted, float *turned, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 1; j < n; j++)
            shifted[i * n + j] = x[i * n + j - 1];
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            turned[j * n + i] = x[i * n + j];
}

TEST(large_outputs_stream)
{
    int n = test_size(2903, 50);
    float *x = random_array(float, n *n), *out = filled_array(float, 2 * n * n + 3, 9);
    /* Caches that are larger together would keep the outputs. */
    const jit_target *first = &test_devices()->items[0]->target;
    bool is_large = n > 50 && first->cache_bytes * first->compute_units <= 32 << 20;
    assert_task(shift_and_turn, (x, out + 1, out + n * n + 2, n),
                .host_schedule = is_large ? "streaming" : NULL);
}

TORNADO_TASK static void strengths(const float *pairs, const short *triples, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        int quotient = i / (triples[3 * i] + 17);
        out[i] = exp2f(floorf(pairs[2 * i + 1])) * triples[3 * i + 2] + (float)quotient;
    }
}

TEST(fields_of_records)
{
    float *pairs = random_array(float, 2 * 256), *out = random_array(float, 256);
    short *triples = random_array(short, 3 * 256);
    assert_task(strengths, (pairs, triples, out, 256), .tolerance = 1e-5, .host_schedule = "lanes");
}

/* Rows that share loads */

TORNADO_TASK static void filter(const float *x, const float *weights, float *y, int rows, int n, int width)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0, last = 0;
            for (int u = 0; u < width; u++)
                for (int v = 0; v < 2; v++)
                    if (i + u - 1 >= 0 && i + u - 1 < rows) {
                        sum += (x[(i + u - 1) * (n + 1) + j + v] - last) * weights[u * 2 + v];
                        last = x[(i + u - 1) * (n + 1) + j + v];
                    }
            y[i * n + j] = sum + (float)i;
        }
}

TEST(rows_run_a_step_apart)
{
    static const int shapes[][3] = {{23, 75, 7}, {4, 64, 3}, {3, 40, 4}, {9, 5, 1}};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        int rows = shapes[i][0], n = shapes[i][1], width = shapes[i][2];
        float *x = random_array(float, rows *(n + 1)), *weights = random_array(float, 2 * width);
        float *y = random_array(float, rows *n);
        assert_task(filter, (x, weights, y, rows, n, width), .host_schedule = i ? NULL : "share their loads");
    }
}

TORNADO_TASK static void add_product(const int *a, const int *b, int *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

TEST(small_products_are_not_packed)
{
    int *a = random_array(int, 36 * 36), *b = random_array(int, 36 * 36), *c = random_array(int, 36 * 36);
    assert_task(add_product, (a, b, c, 36), .host_schedule = "share their loads");
    assert_task(add_product, (a, b, c, 35), .parallel = "i j");
}

/* Maths */

#define EACH_FUNCTION(f)                                                                                     \
    cbrt##f(a), hypot##f(a, b), pow##f(a, b), exp##f(a), exp2##f(a), expm1##f(a), log##f(a), log2##f(a),     \
        log10##f(a), sin##f(a), cos##f(a), tan##f(a), asin##f(a), acos##f(a), atan##f(a), atan2##f(a, b),    \
        tanh##f(a), atanh##f(a), erf##f(a), sqrt##f(a), floor##f(a), ceil##f(a), trunc##f(a), rint##f(a),    \
        round##f(a), log1p##f(a), sinh##f(a), cosh##f(a), asinh##f(a), acosh##f(a), copysign##f(a, b)
#define APPLY_ALL(name, T, f)                                                                                \
    TORNADO_TASK static void name(const T *x, const T *y, __typeof__(T) *out, int n)                         \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {                                                       \
            T a = x[i], b = y[i], results[] = {EACH_FUNCTION(f)};                                            \
            for (int k = 0; k < FUNCTIONS; k++)                                                              \
                out[k * n + i] = results[k];                                                                 \
        }                                                                                                    \
    }
enum {
    FUNCTIONS = 31
};
APPLY_ALL(apply_to_floats, float, f)
APPLY_ALL(apply_to_doubles, double, )

TEST(maths_of_any_value)
{
    static const double odd[] = {0,     -0.0,   1,    -1,   INFINITY, -INFINITY, NAN,
                                 1e-42, 1e-310, 88.7, -100, 709.7,    -740};
    int n = test_size(4001, 200), pairs = COUNT_OF(odd) * COUNT_OF(odd);
    float *x = random_bits(float, n), *y = random_between(float, n, -3, 3);
    double *wide_x = random_bits(double, n), *wide_y = random_between(double, n, -3, 3);
    for (int i = 0; i < n / 2 + 70; i++) {
        x[i] = (float)(wide_x[i] = i < pairs ? odd[i % COUNT_OF(odd)] : wide_y[i] * wide_y[n - 1 - i]);
        y[i] = (float)(wide_y[i] = i < pairs ? odd[i / COUNT_OF(odd)] : wide_y[i]);
    }
    float *out = random_array(float, FUNCTIONS *n);
    double *wide_out = random_array(double, FUNCTIONS *n);
    assert_task(apply_to_floats, (x, y, out, n), .tolerance = 2e-6, .host_schedule = "lanes");
    assert_task(apply_to_doubles, (wide_x, wide_y, wide_out, n), .tolerance = 4e-15,
                .host_schedule = "lanes");
}

/* Bins */

TORNADO_TASK static void weigh_distances(const float *x, const float *y, float *bins, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float squared = x[i] * x[i] + y[i] * y[i];
        if (squared < 20)
            bins[(int)squared] += x[i];
    }
}

TEST(updates_follow_their_lanes)
{
    float *x = random_array(float, 1003), *y = random_array(float, 1003), *bins = random_array(float, 20);
    assert_task(weigh_distances, (x, y, bins, 1003), .host_schedule = "up to the first update");
}

TORNADO_TASK static int count_bytes(const signed char *x, short *counts, double *least, int n)
{
    int total = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        counts[x[i]]++;
        least[x[i] & 3] = fmin(least[x[i] & 3], i % 77 - x[i]);
        total += x[i];
    }
    return total;
}

TEST(few_bins_are_replicated)
{
    signed char *x = random_array(signed char, 1003);
    short *counts = random_array(short, 33);
    double *least = random_array(double, 4);
    assert_task(count_bytes, (x, counts + 16, least, 1003), .host_schedule = "replicas");
    assert_task(count_bytes, (x, counts + 16, least, 2));
}
