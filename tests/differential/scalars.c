/* What a loop's body may hold: scalars of every width, conditions, helpers and math.h. */
#include <math.h>

#include "tests/support/differential.h"

enum {
    N = 515
};

TORNADO_TASK static void narrow(int8_t *a, uint8_t *b, int16_t *c, uint16_t *d, int8_t p, uint8_t q,
                                int16_t r, uint16_t s, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        a[i] = (int8_t)(a[i] * p + (a[i] >> 2));
        b[i] += b[i] / 3 + q;
        c[i] = (int16_t)(c[i] % r - a[i]);
        d[i] = (uint16_t)(~d[i] >> 3 ^ s ^ (b[i] < c[i]));
    }
}

TEST(narrow_integers_wrap)
{
    int8_t *a = random_bits(int8_t, N + 3);
    uint8_t *b = random_bits(uint8_t, N + 3);
    int16_t *c = random_bits(int16_t, N + 3);
    uint16_t *d = random_bits(uint16_t, N + 3);
    assert_task(narrow, (a, b, c, d, -77, 250, -1234, 65000, N), .parallel = "i");
    assert_task(narrow, (a + 1, b + 3, c + 1, d + 2, 127, 1, 7, 1, N), .parallel = "i");
}

TORNADO_TASK static void wide(int32_t *a, uint32_t *b, int64_t *c, uint64_t *d, int64_t p, uint64_t q, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        b[i] = b[i] * 2654435761U + (b[i] >> (i & 31)) + (b[i] < (uint32_t)a[i]);
        a[i] = a[i] / 7 - a[i] % 5 + (a[i] >> 31);
        d[i] = (d[i] * q ^ d[i] >> 33) + d[i] % 1000003;
        c[i] = c[i] / p + (int64_t)a[i] * 65537;
    }
}

TEST(wide_integers)
{
    int32_t *a = random_bits(int32_t, N);
    uint32_t *b = random_bits(uint32_t, N);
    int64_t *c = random_bits(int64_t, N);
    uint64_t *d = random_bits(uint64_t, N);
    assert_task(wide, (a, b, c, d, -5000000000, 0xff51afd7ed558ccd, N), .parallel = "i");
}

TORNADO_TASK static void convert(const double *in, const uint64_t *big, float *single, _Float16 *half,
                                 int *whole, bool *flags, bool invert, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        single[i] = flags[i] ? (float)big[i] : (float)half[i];
        half[i] = (_Float16)in[i];
        whole[i] = (int)in[i] + (unsigned char)fabs(in[i] / 4);
        flags[i] = (bool)(whole[i] & 6) != invert;
    }
}

TEST(conversions)
{
    double *in = random_between(double, N, -1000, 1000);
    uint64_t *big = random_bits(uint64_t, N);
    float *single = random_array(float, N);
    _Float16 *half = random_bits(_Float16, N);
    int *whole = random_array(int, N);
    bool *flags = random_array(bool, N);
    assert_task(convert, (in, big, single, half, whole, flags, true, N), .parallel = "i");
}

TORNADO_TASK static void rounded(const float *x, const float *y, float *out, double *wide_out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        out[i] = x[i] * y[i] + out[i];
        wide_out[i] = sqrt(wide_out[i]) / 3 + x[i] / y[i] + sqrtf(x[i]);
    }
}

TEST(strict_math_is_exact_on_any_bits)
{
    float *x = random_bits(float, N), *y = random_bits(float, N), *out = random_bits(float, N);
    double *wide_out = random_between(double, N, 0, 1);
    static const float special[] = {0.0F, -0.0F, INFINITY, NAN, 1e-40F};
    for (int i = 0; i < 25; i++) {
        x[i] = special[i % 5];
        y[i] = special[i / 5];
    }
    assert_task(rounded, (x, y, out, wide_out, N), .strict_math = true, .parallel = "i");
}

TORNADO_TASK static void branches(const int *in, int *out, int *rare, int limit, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        if (in[i] == 3)
            continue;
        if (in[i] != 0 && 100 / in[i] > limit)
            rare[i] = i;
        else if (i + 1 < n && in[i + 1] < 0)
            out[i] = in[i + 1];
        else
            out[i] += i % 2 || in[i] > 5 ? 1 : -1;
    }
}

TEST(conditions_guard_stores_divisions_and_the_last_element)
{
    int *in = random_array(int, N), *out = random_array(int, N), *rare = random_array(int, N);
    assert_task(branches, (in, out, rare, 20, N), .parallel = "i");
}

TORNADO_TASK static void escape_times(int *out, int size, int limit)
{
    for (TORNADO_PARALLEL int i = 0; i < size; i++)
        for (TORNADO_PARALLEL int j = 0; j < size; j++) {
            float x = 0, y = 0;
            int steps = 0;
            while (steps < limit) {
                if (x * x + y * y > 4)
                    break;
                float next = x * x - y * y + 3.0F * (float)j / (float)size - 2;
                y = 2 * x * y + 3.0F * (float)i / (float)size - 1.5F;
                x = next;
                steps++;
            }
            out[i * size + j] = steps;
        }
}

TEST(inner_loops_that_diverge)
{
    int size = test_size(101, 21), *out = random_array(int, (size * size));
    assert_task(escape_times, (out, size, 40), .strict_math = true, .parallel = "i j");
}

static float clamped(float x, float low, float high)
{
    if (x < low)
        return low;
    return x > high ? high : x;
}

static void split(float x, int *whole, float *rest)
{
    *whole = (int)x;
    *rest = clamped(x - (float)*whole, -0.5F, 0.5F);
}

static int divisor(int a, int b)
{
    while (b) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

TORNADO_TASK static void with_helpers(const float *in, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        int whole;
        split(clamped(in[i], -3, 3), &whole, &out[i]);
        out[i] += (float)divisor(i, 12 + whole);
    }
}

TEST(helpers)
{
    float *in = random_array(float, N), *out = random_array(float, N);
    assert_task(with_helpers, (in, out, N), .parallel = "i");
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define DEFINE_MATH(name, T, f)                                                                              \
    TORNADO_TASK static void name(const T *in, T *out, int n)                                                \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {                                                       \
            T x = in[i];                                                                                     \
            out[i] = exp##f(x) + log##f(x) + pow##f(x, 1.5F);                                                \
            out[n + i] = sin##f(x) * cos##f(x) + atan2##f(x, 2);                                             \
            out[2 * n + i] = tanh##f(x) + erf##f(x) + hypot##f(x, 1);                                        \
            out[3 * n + i] =                                                                                 \
                floor##f(x) + round##f(-x) + fmod##f(x, 0.75F) + fmin##f(x, 1) + fabs##f(1 - x);             \
        }                                                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_MATH(single_math, float, f)
DEFINE_MATH(double_math, double, )

TEST(math_in_single_precision)
{
    float *in = random_between(float, N, 0.01, 5), *out = random_array(float, 4 * N);
    assert_task(single_math, (in, out, N), .tolerance = 1e-5, .parallel = "i");
}

TEST(math_in_double_precision)
{
    double *in = random_between(double, N, 0.01, 5), *out = random_array(double, 4 * N);
    assert_task(double_math, (in, out, N), .tolerance = 1e-13, .parallel = "i");
}
