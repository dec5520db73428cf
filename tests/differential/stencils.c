/* Points that load what their neighbours load, or read along one axis and write along another. */
#include "tests/support/differential.h"

#define REUSED .parallel = "i j", .gpu_schedule = "share their loads in registers"
/* Enough to fill a device with blocks. */
#define SIDE test_size(1500, 132)
#define IMAGE(T) random_array(T, (size_t)(SIDE + 2) * (SIDE + 2))

/* NOLINTBEGIN(bugprone-macro-parentheses): types and statements */

/* The later sizes leave partial blocks and no interior, and reach the variant for all sizes. */
#define STENCIL(name, T, ...)                                                                                \
    TORNADO_TASK static void name##_task(const T *in, T *out, int h, int w)                                  \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < h; i++)                                                         \
            for (TORNADO_PARALLEL int j = 0; j < w; j++) {                                                   \
                __VA_ARGS__;                                                                                 \
            }                                                                                                \
    }                                                                                                        \
    TEST(name)                                                                                               \
    {                                                                                                        \
        T *in = IMAGE(T), *out = IMAGE(T);                                                                   \
        assert_task(name##_task, (in, out, SIDE, SIDE), REUSED);                                             \
        assert_task(name##_task, (in + 1, out, SIDE - 1, SIDE - 3));                                         \
        assert_task(name##_task, (in, out, 1, 2));                                                           \
    }

static int clamp(int value, int size)
{
    return value < 0 ? 0 : value >= size ? size - 1 : value;
}

STENCIL(tested_edges, float, if (i == 0 || j == 0 || i == h - 1 || j == w - 1) out[i * w + j] = in[i * w + j];
        else out[i * w + j] = in[(i - 1) * w + j] + in[(i + 1) * w + j] + in[i * w + j - 1] +
                              in[i * w + j + 1] - 4 * in[i * w + j])
STENCIL(wrapped_edges, int,
        out[i * w + j] = in[(i + h - 1) % h * w + j] - in[(i + 1) % h * w + j] +
                         in[i * w + j] * in[i * w + (j + 1) % w])
STENCIL(clamped_window, short, int sum = 0; for (int u = -1; u <= 1; u++) for (int v = -1; v <= 1; v++) sum +=
                                            in[clamp(i + u, h) * w + clamp(j + v, w)] * (u + 2 * v + 3);
        out[i * w + j] = (short)sum)
STENCIL(clipped_window, float, float sum = 0;
        for (int y = clamp(i - 2, h); y <= clamp(i + 2, h);
             y++) for (int x = j - 1; x <= j + 1; x++) if (x >= 0 && x < w) sum += in[y * w + x];
        out[i * w + j] = sum)
/* NOLINTEND(bugprone-macro-parentheses) */

TORNADO_TASK static void filter_rows(const float *in, const float *taps, float *out, int h, int w, int count)
{
    for (TORNADO_PARALLEL int i = 0; i < h; i++)
        for (TORNADO_PARALLEL int j = 0; j < w; j++) {
            float sum = 0;
            for (int k = 0; k < count; k++)
                sum += in[i * w + clamp(j + k - count / 2, w)] * taps[k];
            out[i * w + j] = sum;
        }
}

TEST(a_long_filter_stays_one_loop)
{
    float *in = IMAGE(float), *taps = random_array(float, 33), *out = IMAGE(float);
    assert_task(filter_rows, (in, taps, out, SIDE, SIDE, 33), REUSED);
}

TORNADO_TASK static int relax(const int *in, int *out, size_t n)
{
    int change = 0;
    for (TORNADO_PARALLEL size_t i = 1; i < n - 1; i++)
        for (TORNADO_PARALLEL size_t j = 1; j < n - 1; j++) {
            out[i * n + j] = in[(i - 1) * n + j] + in[(i + 1) * n + j] + in[i * n + j];
            change += out[i * n + j] != in[i * n + j];
        }
    return change;
}

TEST(a_stencil_may_reduce)
{
    int *in = IMAGE(int), *out = IMAGE(int);
    assert_task(relax, (in, out, SIDE + 1), REUSED);
}

TORNADO_TASK static void add_transposed(const float *a, const short *b, float *c, int batch, int m, int n)
{
    for (TORNADO_PARALLEL int k = 0; k < batch; k++)
        for (TORNADO_PARALLEL int i = 0; i < m; i++)
            for (TORNADO_PARALLEL int j = 1; j < n; j++)
                c[(k * n + j) * m + i] += a[(k * m + i) * n + j] - b[i * n + j];
}

TEST(crossing_reads_pass_through_a_tile)
{
    float *a = IMAGE(float), *c = IMAGE(float);
    short *b = IMAGE(short);
    assert_task(add_transposed, (a, b, c, 2, 75, 41), .gpu_schedule = "transposed in local memory");
    assert_task(add_transposed, (a, b, c, 1, SIDE, SIDE - 1), .gpu_schedule = "transposed in local memory");
    assert_task(add_transposed, (a, b, c, 3, 2, 1));
}

TORNADO_TASK static void mirror(float *a, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < i; j++) {
            float other = a[j * n + i];
            a[j * n + i] = a[i * n + j];
            a[i * n + j] = other;
        }
}

TEST(crossing_writes_keep_to_small_squares)
{
    float *a = random_array(float, 50 * 50);
    assert_task(mirror, (a, 50), .gpu_schedule = "16x16 tiles");
}

typedef struct pixel {
    float red, green, blue;
} pixel;

TORNADO_TASK static void swap_channels(pixel *pixels, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        pixels[i] = (pixel){pixels[i].blue, pixels[i].red + 1, pixels[i].green};
}

TEST(fields_of_neighbours_make_wide_accesses)
{
    pixel *pixels = (pixel *)random_array(float, 3 * 1001);
    assert_task(swap_channels, (pixels, 1001), .gpu_schedule = "wide accesses");
}

TORNADO_TASK static void weigh(const int *keys, const float *weights, float *bins, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        bins[keys[i]] += weights[i];
}

/* The second size is more than local memory holds, and the third so much more that it isn't tried. */
TEST(bins_are_copied_into_local_memory)
{
    float *weights = random_array(float, 5000);
    int counts[] = {10, 12000, 100000};
    for (int i = 0; i < 3; i++) {
        int *keys = random_between(int, 5000, 0, counts[i] - 1);
        float *bins = random_array(float, counts[i]);
        assert_task(weigh, (keys, weights, bins, 5000),
                    .gpu_schedule = i < 2 ? "bins in local memory" : NULL);
    }
}

TORNADO_TASK static void box_sums(const int *in, int *out, int n, int radius)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 1; j < n; j++) {
            int sum = 0;
            for (int u = -radius; u <= radius; u++)
                for (int v = -radius; v <= radius; v++)
                    sum += in[clamp(i + u, n) * n + clamp(j + v, n)] * (u ^ v);
            out[i * n + j] = sum;
        }
}

TEST(heavy_edges_run_apart)
{
    int *in = IMAGE(int), *out = IMAGE(int), side = test_size(801, 65);
    assert_task(box_sums, (in, out, side, 5), .gpu_schedule = "the edges have a launch of their own");
}

TORNADO_TASK static void scan_rows(int *x, const short *weights, int *totals, int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        int total = x[i * n + n - 1] = i;
        for (int j = n - 3; j >= 0; j--) {
            x[i * n + j] += (x[i * n + j + 2] - x[i * n + j + 1]) / 2 + weights[i * n + j];
            total ^= x[i * n + j];
        }
        totals[i] = total + x[i * n];
    }
}

TEST(rows_in_order_pass_through_a_tile)
{
    int *x = random_array(int, 70 * 101), *totals = random_array(int, 70);
    short *weights = random_array(short, 70 * 101);
    assert_task(scan_rows, (x, weights, totals, 70, 101), .gpu_schedule = "rows pass through local memory");
    assert_task(scan_rows, (x, weights, totals, 3, 66), .gpu_schedule = "rows pass through local memory");
}
