/* Counting loops and control flow as people write them. Stands for TornadoVM's loops, branching, logic and
 * codegen. Each loop has a counter of its own, so that the explanation names it. */
#include <limits.h>

#include "tests/support/differential.h"

enum {
    N = 240
};

TORNADO_TASK static void headers(int (*out)[N], int first, int stride, int n)
{
    for (TORNADO_PARALLEL int a = first; a <= n - 1; ++a)
        out[0][a] += a;
    for (TORNADO_PARALLEL int b = first; b != n; b++)
        out[1][b] += b;
    for (TORNADO_PARALLEL int c = n; c-- > first;)
        out[2][c] += c;
    for (TORNADO_PARALLEL int d = -first; n - first > d; d = d + 7)
        out[3][d + first] += d;
    for (TORNADO_PARALLEL int e = first; e < n; e += stride)
        out[4][e] += e;
    for (TORNADO_PARALLEL int f = n - 1; f > first; f -= stride)
        out[5][f] += f;
    for (TORNADO_PARALLEL int g = 0; g + 2 < n; g += 3)
        out[6][g] += out[6][g + 1] * out[6][g + 2];
    for (TORNADO_PARALLEL int h = 0, back = n - 1; h < back; h++, back--)
        out[7][h] += out[7][back];
    for (TORNADO_PARALLEL int i = 0; i < n && i < 100; i++)
        out[8][i] += i;
    for (TORNADO_PARALLEL int j = 0; 2 * j < n; j++)
        out[9][2 * j] += j;
}

TEST(any_start_stride_direction_and_comparison)
{
    void *out = random_array(int, 10 * N);
    assert_task(headers, (out, 5, 4, N), .parallel = "a b c d e f g h i j");
    assert_task(headers, (out, 0, 11, 97), .parallel = "a b c d e f g h i j");
}

enum colour {
    RED,
    GREEN,
    COLOURS = 40
};

/* NOLINTBEGIN(bugprone-too-small-loop-variable): as people write them */
TORNADO_TASK static void counters(int (*out)[N], size_t size, unsigned count, int n)
{
    for (TORNADO_PARALLEL size_t a = 0; a < size; a++)
        out[0][a] += (int)a;
    for (TORNADO_PARALLEL size_t b = size; b-- > 0;)
        out[1][b] += (int)b;
    for (TORNADO_PARALLEL unsigned c = 1; c <= count - 1; c += 2)
        out[2][c - 1] += (int)c;
    for (TORNADO_PARALLEL unsigned char d = 3; d < n; d++)
        out[3][d] += d;
    for (TORNADO_PARALLEL short e = (short)(n - 1); e >= 0; e--)
        out[4][e] += e;
    for (TORNADO_PARALLEL long long f = 5000000000; f < 5000000000 + n; f++)
        out[5][f - 5000000000] += (int)(f % 1000);
    for (TORNADO_PARALLEL enum colour g = GREEN; g < COLOURS; g++)
        out[6][g] += (int)g;
    for (TORNADO_PARALLEL int *h = out[7]; h < out[7] + n; h++)
        *h += 3;
    for (TORNADO_PARALLEL int i = 0; (size_t)i < size; i++)
        out[8][i] += i;
    for (TORNADO_PARALLEL int j = INT_MAX - n; j < INT_MAX; j++)
        out[9][INT_MAX - 1 - j] += j & 255;
    for (TORNADO_PARALLEL size_t k = size - 1; k < size; k--)
        out[10][k] += (int)k;
    for (TORNADO_PARALLEL unsigned l = count; l != 0; l--)
        out[11][l - 1] += (int)l;
}
/* NOLINTEND(bugprone-too-small-loop-variable) */

TEST(any_type_of_counter)
{
    void *out = random_array(int, 12 * N);
    assert_task(counters, (out, N, N, N), .parallel = "a b c d e f g h i j k l");
}

TORNADO_TASK static void without_for(const int *in, int *up, int *down, int *once, int n)
{
    int a = 0, b = n, c = 0;
    while (a < n) {
        up[a] = in[a] * 2;
        a++;
    }
    while (b--)
        *down++ = *in++ + b;
    do
        once[c] += c;
    while (++c < n);
}

TEST(while_and_do_loops_that_count)
{
    int *in = random_array(int, N), *up = random_array(int, N), *down = random_array(int, N),
        *once = random_array(int, N);
    assert_task(without_for, (in, up, down, once, N), .parallel = "a b c");
    assert_task(without_for, (in, up, down, once, 0));
}

TORNADO_TASK static void shapes(int n, int a[n][n], int *packed, int *edges)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        edges[i] = a[i][0];
        for (TORNADO_PARALLEL int j = i; j < n; j++)
            a[i][j] += i - j;
        edges[n + i] = a[i][n - 1];
    }
    for (TORNADO_PARALLEL int row = 0; row < n; row++)
        for (int column = 0; column <= row; column++)
            packed[row * n + column] = a[row][column];
    for (TORNADO_PARALLEL int block = 0; block < n; block += 8)
        for (int k = block; k < (block + 8 < n ? block + 8 : n); k++)
            edges[k] *= 3;
    if (n > 4)
        for (TORNADO_PARALLEL int band = 1; band < n - 1; band++)
            for (int k = band - 1; k <= band + 1; k++)
                a[band][k] = -a[band][k];
}

TEST(triangular_imperfect_blocked_and_banded_nests)
{
    int *a = random_array(int, 29 * 29), *packed = random_array(int, 29 * 29), *edges = random_array(int, 58);
    assert_task(shapes, (29, (void *)a, packed, edges), .parallel = "i row block band");
}

TORNADO_TASK static void five_levels(const int *in, int *out, int n, int m)
{
    for (TORNADO_PARALLEL int a = 0; a < n; a++)
        for (TORNADO_PARALLEL int b = 0; b < m; b++)
            for (TORNADO_PARALLEL int c = 0; c < n; c++)
                for (TORNADO_PARALLEL int d = 0; d < m; d++)
                    for (TORNADO_PARALLEL int e = 0; e < n; e++)
                        out[(((a * m + b) * n + c) * m + d) * n + e] = in[a + b + c] * d - e;
}

TEST(more_than_three_levels)
{
    int *in = random_array(int, 20), *out = random_array(int, 5 * 3 * 5 * 3 * 5);
    assert_task(five_levels, (in, out, 5, 3), .parallel = "a b c d e");
}

static int first_above(const int *x, int from, int n, int limit)
{
    for (int k = from; k < n; k++) {
        if (x[k] < 0)
            continue;
        if (x[k] > limit)
            return k;
    }
    return -1;
}

TORNADO_TASK static void jumps(const int *x, int (*out)[6], int n)
{
    if (n <= 0)
        return;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        int value = x[i], calls = 0, digits = 0, a, b;
        switch (value & 7) {
        case 0:
            value += 100;
            __attribute__((fallthrough));
        case 1:
        case 2:
            value *= 3;
            break;
        default:
            value = -value;
            __attribute__((fallthrough));
        case 5:
            value--;
            break;
        case 7:
            continue;
        }
        out[i][0] = value;
        do
            digits++;
        while (value /= 10);
        out[i][1] = digits;
        out[i][2] = first_above(x, i, n, 12);
        /* NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): their order is what is tested */
        out[i][3] = (x[i] > 0 && ++calls) || (x[i] < -8 && (calls += 10, x[i] & 1)) || !(calls -= 100);
        out[i][4] = calls + ((x[i] > 0) ^ (i % 2 == 0)) + ((x[i] > 3) & (i > 9));
        for (a = 0; a < 5; a++)
            for (b = 0; b < 5; b++)
                if (a * b == x[i])
                    goto found;
        goto next;
    found:
        out[i][5] = 10 * a + b;
    next:;
    }
}

TEST(all_control_flow_inside_a_parallel_loop)
{
    int *x = random_array(int, N);
    void *out = random_array(int, 6 * N);
    assert_task(jumps, (x, out, N), .parallel = "i");
    assert_task(jumps, (NULL, NULL, 0));
}

TORNADO_TASK static int by_mode(int *x, int mode, int n)
{
    int status = -1;
    if (!x)
        goto done;
    switch (mode) {
    case 0:
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            x[i]++;
        __attribute__((fallthrough));
    case 1:
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            x[j] *= 2;
        break;
    default:
        goto done;
    }
    if (x[0] < 0)
        return 1;
    for (TORNADO_PARALLEL int k = 1; k < n; k++)
        x[k] -= x[0];
    status = 0;
done:
    return status;
}

TEST(control_flow_around_parallel_loops)
{
    int *x = random_array(int, N);
    x[0] = 4;
    assert_task(by_mode, (x, 0, N), .parallel = "i j k");
    x[0] = -4;
    for (int mode = 0; mode < 3; mode++)
        assert_task(by_mode, (x, mode, N));
    assert_task(by_mode, (NULL, 0, N));
}

TORNADO_TASK static void until_negative(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        if (x[i] < 0)
            break;
        x[i]++;
    }
}

TEST(a_loop_that_may_be_left_stays_in_order)
{
    int *x = filled_array(int, N, 1);
    x[100] = -1;
    assert_task(until_negative, (x, N), .sequential = 1, .explains = "may leave it early");
}

/* In the style of C89: no marks, and all variables at the top. */
TORNADO_TASK static double old_style(double *a, double *means, double *flat, int *last, int rows, int columns)
{
    int i = 0, j, row, at, k;
    double sum, scaled, trace, *p;

    for (j = 0; j < columns; j++) {
        sum = 0;
        for (i = 0; i < rows; i++)
            sum += a[i * columns + j];
        means[j] = sum / 16;
    }
    at = 0;
    scaled = 0;
    for (row = 0; row < rows; row++) {
        p = &a[row * columns];
        for (j = 0; j < columns; j++) {
            scaled = p[j] - means[j];
            flat[at++] = scaled;
        }
    }
    trace = 0;
    for (k = 0; k < rows; k++)
        trace += flat[k * columns + k];
    last[0] = i, last[1] = j, last[2] = row, last[3] = at, last[4] = k;
    return trace + scaled;
}

TEST(unmarked_code_keeps_the_last_values_of_its_variables)
{
    double *a = random_array(double, 16 * 37), *means = random_array(double, 37),
           *flat = random_array(double, 16 * 37);
    int *last = random_array(int, 5);
    assert_task(old_style, (a, means, flat, last, 16, 37), .parallel = "j row k");
}

TORNADO_TASK static void shared_scratch(const float *x, float *y, int n)
{
    int i, k;
    float powers[5];

    for (i = 0; i < n; i++) {
        powers[0] = 1;
        for (k = 1; k < 5; k++)
            powers[k] = powers[k - 1] * x[i];
        y[i] = powers[i % 5];
    }
}

TEST(an_array_at_the_top_that_each_iteration_fills_is_private)
{
    float *x = random_array(float, N), *y = random_array(float, N);
    assert_task(shared_scratch, (x, y, N), .parallel = "i");
}

TORNADO_TASK static void reused_rows(const int *x, int *y, int n, int filled, int used)
{
    int row[16] = {0}, wide[used];
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        for (int k = 0; k < filled; k++)
            row[k] = x[i] + k;
        for (int k = 0; k < used; k++)
            y[i] += row[k] * k;
        row[filled] = x[i];
    }
    for (TORNADO_PARALLEL int j = 0; j < n; j++) {
        memset(wide, 0, sizeof wide);
        wide[j % used] = x[j];
        y[j] += wide[(j / 2) % used];
    }
}

TEST(it_is_private_only_for_sizes_that_fill_what_is_read)
{
    int n = test_size(N, 20), *x = random_array(int, n), *y = random_array(int, n);
    assert_task(reused_rows, (x, y, n, 6, 6), .parallel = "i j");
    assert_task(reused_rows, (x, y, n, 6, 7), .parallel = "j", .sequential = 1);
    assert_task(reused_rows, (x, y, n, 9, 7), .parallel = "i j");
    assert_task(reused_rows, (x, y, n, 5, 7), .parallel = "j", .sequential = 1);
}

TORNADO_TASK static int kept_rows(const int *x, int *y, int n)
{
    int sometimes[2] = {0}, cut_short[4] = {0}, read_later[2] = {0};
    for (TORNADO_PARALLEL int a = 0; a < n; a++) {
        sometimes[0] = a;
        if (x[a] > 0)
            sometimes[1] = x[a];
        y[a] += sometimes[a % 2];
    }
    for (TORNADO_PARALLEL int b = 0; b < n; b++) {
        for (int k = 0; k < 4 && k < x[b]; k++)
            cut_short[k] = b;
        y[b] += cut_short[b % 4];
    }
    for (TORNADO_PARALLEL int c = 0; c < n; c++) {
        read_later[0] = c, read_later[1] = x[c];
        y[c] += read_later[c % 2];
    }
    return read_later[y[0] & 1];
}

TEST(an_array_that_carries_values_is_shared)
{
    int *x = random_array(int, N), *y = random_array(int, N);
    assert_task(kept_rows, (x, y, N), .in_order = "a b c", .sequential = 3);
}

TORNADO_TASK static void bit_indices(const int *in, int *out, int *buffers, int steps, int n)
{
    for (TORNADO_PARALLEL int a = 0; a < n; a++)
        out[a ^ 1] = in[a];
    for (TORNADO_PARALLEL int b = 0; b < n >> 3; b++)
        for (int k = 0; k < 8; k++)
            out[b << 3 | k] += k;
    for (TORNADO_PARALLEL int c = 0; c < n >> 3; c++)
        for (int k = 0; k < 9; k++)
            out[c << 3 | k] = out[c << 3 | k] / 2 + k;
    for (int t = 0, current = 0; t < steps; t++, current ^= 1)
        for (TORNADO_PARALLEL int d = 1; d < n; d++)
            buffers[(current ^ 1) * n + d] = buffers[current * n + d - 1] + t;
}

TEST(indices_made_of_bits)
{
    int *in = random_array(int, N), *out = random_array(int, N), *buffers = random_array(int, 2 * N);
    assert_task(bit_indices, (in, out, buffers, 3, N), .parallel = "a b d", .in_order = "c", .sequential = 1);
}

TORNADO_TASK static int count_to_zero(int *out, long from)
{
    int trips = 0;
    for (long x = from; (size_t)(x + 1) >= (size_t)from; x++)
        out[trips++] = (int)x;
    return trips;
}

TEST(a_signed_counter_wraps_for_an_unsigned_test)
{
    int *out = random_array(int, 8);
    assert_task(count_to_zero, (out, -7));
}

TORNADO_TASK static int around(long centre, long radius)
{
    int steps = 0;
    for (long i = centre - radius; i <= centre + radius; i += 2)
        steps++;
    return steps;
}

TORNADO_TASK static int is_inverted(long centre, long radius)
{
    return centre + radius < centre - radius;
}

TEST(two_ends_may_be_further_apart_than_a_long_holds)
{
    assert_task(around, (3, 20));
    assert_task(around, (0, -LONG_MAX));
    assert_task(is_inverted, (0, LONG_MAX));
}

TORNADO_TASK static void mark_range(int *marks, long first, long end)
{
    for (long i = first; i < end; i++)
        marks[i - first] = 1;
}

TORNADO_TASK static void hash_range(int *x, int n, long first, long end)
{
    for (int i = 0; i < n; i++)
        for (long k = first; k < end; k++)
            x[i] = (x[i] * 3 + (int)(k & 3)) & 255;
}

TEST(a_parallel_loop_from_the_greatest_long_to_the_least_is_empty)
{
    int *x = random_array(int, 100);
    assert_task(mark_range, (x, LONG_MAX, LONG_MIN + 100000));
    assert_task(hash_range, (x, 100, LONG_MAX, LONG_MIN));
}
