/* The corners of C's arithmetic, all of math.h, and results that similar tools have got wrong. Stands for
 * TornadoVM's foundation, numpromotion, fuzz and math. scalars.c has the everyday cases. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/differential.h"

enum {
    N = 144
};

typedef enum direction {
    BACK = -1,
    STAY,
    FORTH = 1000
} direction;

/* Mixed signs are the point. */
#pragma GCC diagnostic ignored "-Wsign-compare"

/* NOLINTBEGIN(bugprone-signed-char-misuse,bugprone-misplaced-widening-cast): likewise */
TORNADO_TASK static void corners(const int *values, int64_t (*out)[20], direction way, int count)
{
    for (TORNADO_PARALLEL int i = 0; i < count * count; i++) {
        int a = values[i / count], b = values[i % count];
        unsigned u = a, v = b;
        int64_t *to = out[i];
        *to++ = (a < v) + 2 * (a < (int64_t)v) + 4 * ((short)a < (unsigned short)b) + 8 * ((size_t)a > 5);
        *to++ = u + v;
        *to++ = u * v - 1;
        *to++ = -u;
        *to++ = (int64_t)a * b;
        *to++ = a >> (b & 31);
        *to++ = u << (b & 31);
        *to++ = (int)(u << 31) >> 31;
        *to++ = (int64_t)((uint64_t)a << (b & 63)) >> (a & 63);
        *to++ = b && (a != INT_MIN || b != -1) ? a / b * 7LL + a % b : 0;
        *to++ = v ? a / v + a % v : 0;
        *to++ = a / 8 + a % 8 + a / INT_MIN;
        *to++ = (uint8_t)a * (uint8_t)b + ~(uint8_t)a + ((int8_t)b >> 1) + (char)a;
        *to++ = b > 0 ? a : v;
        *to++ = (int64_t)(float)a + (int64_t)(float)u + (int64_t)((double)a / 3);
        uint8_t narrow = a;
        narrow >>= 1, narrow -= b & 0xfff, narrow *= 0.75;
        *to++ = narrow++;
        bool flag = a & 0x100;
        flag += b & 2, flag ^= (bool)((float)b / 4);
        *to++ = flag + narrow;
        direction turn = a < 0 ? BACK : a ? way : STAY;
        *to++ = turn * 3 + (turn < STAY);
        _Float16 half = (_Float16)(a % 2100);
        half = half * (_Float16)0.3F + half / 7;
        *to++ = (int64_t)(half * 1024.0);
        *to = (u << (v & 31) | u >> (-v & 31)) + (uint64_t)(0x1p63 + u * 4096.0) / 3;
    }
}
/* NOLINTEND(bugprone-signed-char-misuse,bugprone-misplaced-widening-cast) */

TEST(promotions_shifts_and_divisions_of_extreme_values)
{
    static const int extremes[] = {0,     1,     -1,       31,      255,     -129,
                                   32768, 65535, 16777217, INT_MAX, INT_MIN, INT_MIN + 1};
    int *values = memcpy(random_array(int, 12), extremes, sizeof extremes);
    void *out = random_array(int64_t, 20 * N);
    assert_task(corners, (values, out, FORTH, 12), .parallel = "i", .strict_math = true);
}

/* What scalars.c leaves out. */
/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define REST_OF_MATH(name, T, f, allowed)                                                                    \
    TORNADO_TASK static void name##_task(const T *in, T(*out)[16], int n)                                    \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {                                                       \
            T x = in[i], big = 40 * x, *to = out[i], whole;                                                  \
            int exponent;                                                                                    \
            *to++ = tan##f(x) + asin##f(x) + atan##f(big);                                                   \
            *to++ = acos##f(x) + acosh##f(2 + x) + cosh##f(x);                                               \
            *to++ = sinh##f(x) + asinh##f(big) + atanh##f(x);                                                \
            *to++ = exp2##f(x) + expm1##f(x) + erfc##f(x);                                                   \
            *to++ = log2##f(2 + x) + log10##f(2 + x) + log1p##f(1 + x);                                      \
            *to++ = cbrt##f(big) + fma##f(x, 3, big);                                                        \
            *to++ = tgamma##f(2 + x) + lgamma##f(4 + x);                                                     \
            *to++ = ceil##f(big) + trunc##f(big) + rint##f(big) + nearbyint##f(big);                         \
            *to++ = (T)(lround##f(big) + llrint##f(big) + ilogb##f(big)) + logb##f(big);                     \
            *to++ = remainder##f(big, 3) + fdim##f(big, 1) + fmax##f(x, NAN);                                \
            *to++ = copysign##f(2, x) + nextafter##f(x, 9) + ldexp##f(x, i % 9) + scalbn##f(x, -2);          \
            *to++ = frexp##f(big, &exponent);                                                                \
            *to++ = modf##f(big, &whole);                                                                    \
            *to++ = whole + (T)exponent;                                                                     \
            *to++ =                                                                                          \
                !!isnan(sqrt##f(x)) + 2 * !!isinf(1 / floor##f(x)) + 4 * !!signbit(x) + 8 * !!isnormal(x);   \
            *to = pow##f(x, (T)(i % 4));                                                                     \
        }                                                                                                    \
    }                                                                                                        \
    TEST(name)                                                                                               \
    {                                                                                                        \
        T *in = random_between(T, N, -0.9, 0.9);                                                             \
        void *out = random_array(T, 16 * N);                                                                 \
        assert_task(name##_task, (in, out, N), .parallel = "i", .tolerance = allowed);                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

REST_OF_MATH(the_rest_of_math_in_single_precision, float, f, 1e-5)
REST_OF_MATH(the_rest_of_math_in_double_precision, double, , 1e-13)

TORNADO_TASK static void twice(int *to, const int *from, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        to[i] = from[i] + 1;
        to[i] += from[i];
    }
}

TEST(a_store_is_seen_through_another_parameter)
{
    int *a = filled_array(int, N, 1), *b = random_array(int, N);
    assert_task(twice, (b, a, N), .parallel = "i");
    ck_assert_int_eq(b[7], 3);
    assert_task(twice, (a, a, N), .parallel = "i");
    ck_assert_int_eq(a[7], 4);
}

TORNADO_TASK static void roots(int *by_test, int *by_break, const int *x, int64_t *wide, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        int k = 0;
        while (k < 5 && k * k < i)
            k++;
        by_test[i] = k;
        for (k = 0; k < 5; k++)
            if (k * k >= i)
                break;
        by_break[i] = k;
        wide[i] = (int64_t)x[i] * 1000 + 7;
    }
}

TEST(loops_with_two_exits_and_products_past_32_bits)
{
    int *by_test = random_array(int, 100), *by_break = random_array(int, 100),
        *x = filled_array(int, 100, 2e9);
    int64_t *wide = random_array(int64_t, 100);
    assert_task(roots, (by_test, by_break, x, wide, 100), .parallel = "i");
    ck_assert(by_test[0] == 0 && by_test[4] == 2 && by_test[5] == 3 && by_test[99] == 5);
    ck_assert_mem_eq(by_test, by_break, 100 * sizeof(int));
    ck_assert_int_eq(wide[99], 2000000000007);
}

TORNADO_TASK static void running_maximum(int *most, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        if (i > most[0])
            most[0] = i;
}

TEST(a_maximum_in_memory_needs_no_mark)
{
    int n = test_size(100000, 1000), *most = filled_array(int, 1, 0);
    assert_task(running_maximum, (most, n), .parallel = "i", .explains = "a reduction");
    ck_assert_int_eq(most[0], n - 1);
}

/* Each of these has been miscompiled by a device's own compiler. */

TORNADO_TASK static void largest_magnitude(const short *x, int *out, int least, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = least > abs(x[i]) ? least : abs(x[i]);
}

TORNADO_TASK static void wrap_around(short *middle, int n)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 14; k++)
            middle[(signed char)(i * 14 + k)] = (short)(middle[0] + i);
}

TORNADO_TASK static void fold_into_itself(unsigned *c, const unsigned *b)
{
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 2; j++) {
            double most = 0;
            for (int k = 0; k < 10; k++) {
                double y = c[k * 8 + i] * b[j * 10 + k] & 0x3fffffff;
                most = y <= most ? most : y;
            }
            c[i * 2 + j] = (unsigned)(long)(most + 32);
        }
}

TORNADO_TASK static void until_it_wraps(int *out, size_t n)
{
    int trip = 0;
    for (size_t x = n; x <= n; x--, trip++)
        out[trip] += (int)x;
}

TEST(known_faults_of_compilers_are_avoided)
{
    short *x = random_array(short, 256);
    int *out = random_array(int, 256);
    unsigned *c = random_bits(unsigned, 100), *b = random_bits(unsigned, 20);
    assert_task(largest_magnitude, (x + 1, out, 5, 255), .parallel = "i");
    assert_task(wrap_around, (x + 128, 30));
    assert_task(fold_into_itself, (c, b));
    assert_task(until_it_wraps, (out, 64));
}
