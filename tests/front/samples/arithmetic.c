/* Conversions, operators and the order of evaluation. */
#include <float.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

#include "tests/front/samples/sample.h"

// NOLINTBEGIN: the point of these is C that a linter frowns on.

#define COMPOUND(T, x, y)                                                                                    \
    do {                                                                                                     \
        T v = (T)(x);                                                                                        \
        put(s, v += (y) % 100), put(s, v -= 3), put(s, v /= -3), put(s, v %= 1000), put(s, v *= 77);         \
        put(s, v ^= (y)), put(s, v >>= 2L), put(s, v |= 5u), put(s, v &= 0x7fff), put(s, v <<= (char)3);     \
        put(s, v++), put(s, --v), put(s, -v), put(s, ~v), put(s, !v), put(s, +v), put(s, v < -1);            \
    } while (0)

SAMPLE(every_width)
{
    int64_t x = s->bits[0] >> 34, y = s->bits[1];
    COMPOUND(bool, x, y);
    COMPOUND(char, x, y);
    COMPOUND(signed char, x, y);
    COMPOUND(unsigned char, x, y);
    COMPOUND(short, x, y);
    COMPOUND(unsigned short, x, y);
    COMPOUND(int, x, y);
    COMPOUND(unsigned, x, y);
    COMPOUND(long, x, y);
    COMPOUND(unsigned long long, x, y);
}

enum colour {
    RED = -2,
    GREEN,
    BLUE = 100
};
enum flags {
    LOW = 1,
    HIGH = 200
};

SAMPLE(conversions)
{
    short h = s->small[0];
    put(s, h += 1.5);
    float f = s->real[0];
    put_real(s, f += 0.1);
    put_real(s, f++ + (unsigned long)s->bits[0]);
    put_real(s, --f * (unsigned)s->bits[1]);
    put(s, (bool)s->real[8] + (bool)(s->bits[0] << 32) * 2 + !s->real[9] * 4);
    put(s, (int)s->real[1] + 'a' + '\xff' + L'x');
    enum colour c = s->small[1] ? RED : BLUE;
    enum flags g = HIGH;
    put(s, ++c + sizeof c + _Alignof(double) + (g - 201 < 0));
    put(s, -1 < (unsigned)s->small[2]);
    put(s, 0xffffffffu + s->small[3] + 18446744073709551615u);
    put_real(s, DBL_MAX), put_real(s, DBL_EPSILON), put_real(s, FLT_MIN), put_real(s, 0x1p-3f + 1e-320);
    bool b = s->small[4] & 1;
    put(s, b--), put(s, b), put(s, ++b);
}

SAMPLE(halves)
{
    _Float16 a = s->real[0], b = s->real[1], c = a * b + a;
    put_real(s, c);
    put_real(s, (_Float16)(a / b - c));
    c += 2;
    put_real(s, c);
    c *= (float)s->real[2];
    put_real(s, c++);
    put_real(s, -c);
    put(s, (a < b) + 2 * !a + 4 * (bool)b);
    float wide = a * b;
    put_real(s, wide);
    put_real(s, (_Float16)(s->small[0] ? a * b : c));
}

static int count_call(sample *s, int result)
{
    put(s, 1000 + result);
    return result;
}

static int digits(int a, int b, int c)
{
    return 100 * a + 10 * b + c;
}

SAMPLE(laziness_and_order)
{
    int a = s->small[0], b = s->small[1], i = 0;
    put(s, b && a / b > 1);
    put(s, !b || a % b);
    put(s, b ? a / b : -1);
    put(s, a > 3 && count_call(s, b) || count_call(s, a));
    put(s, a & 1 ? count_call(s, 1) : b & 1 ? count_call(s, 2) : i++);
    put(s, count_call(s, a) ?: count_call(s, 9));
    put(s, (i++, i += a, i));
    a > 2 ? (void)count_call(s, 3) : (void)0;
    put(s, a && (a = 0, 1));
    put(s, digits(count_call(s, 1), count_call(s, 2), count_call(s, 3)));
    put(s, ({ i; }) + ({
               int t = b;
               if (t > 3)
                   t = 3;
               t * 2;
           }));
    int x, y, z = x = y = i + 1;
    put(s, x + y + z);
}

#define KIND(x) _Generic(x, int: 1, float: 2, const char *: 3, default: 4)

SAMPLE(selections)
{
    float f = 1;
    int a = 0, b = 0;
    put(s, KIND(f) + 10 * KIND(f + 1.0));
    _Generic(f, float: a, default: b) = 5;
    *&__builtin_choose_expr(sizeof f == 4, b, f) = 6;
    put(s, a * 10 + b + __builtin_types_compatible_p(int, long) + __builtin_constant_p(3));
    __auto_type copy = s->bits[0];
    __typeof__(copy) other = __extension__ copy;
    put(s, other);
}

SAMPLE(bit_builtins)
{
    uint64_t x = s->bits[0] | 1 << 20;
    put(s, __builtin_popcount(x)), put(s, __builtin_popcountll(x)), put(s, __builtin_parityl(x));
    put(s, __builtin_clz(x)), put(s, __builtin_clzl(x)), put(s, __builtin_ctz(x)), put(s, ffs(s->small[0]));
    put(s, __builtin_bswap16(x)), put(s, __builtin_bswap32(x)), put(s, __builtin_bswap64(x));
    put(s, abs(s->small[0] - 4)), put(s, labs(s->bits[1] / 2)), put(s, __builtin_expect(s->small[1], 0));
}

SAMPLE(atomics)
{
    int i[2] = {s->small[0], s->small[1]};
    unsigned long long u = s->bits[0];
    float f = s->real[0];
    put(s, tornado_atomic_add(&i[1], 5)), put(s, tornado_atomic_min(i, 3)), put(s, tornado_atomic_max(&u, 9));
    put(s, tornado_atomic_compare_exchange(&i[0], 3, 8)), put(s, tornado_atomic_exchange(i + 1, i[0]));
    put_real(s, tornado_atomic_add(&f, 1)), put_real(s, tornado_atomic_min(&f, 2.5));
    put(s, i[0]), put(s, i[1]), put(s, u), put_real(s, f);
}

// NOLINTEND
