/* math.h and tgmath.h, and a helper for another file. */
#include <math.h>

#include "tests/front/samples/sample.h"

// NOLINTBEGIN: the point of these is C that a linter frowns on.

#define EXACT_FUNCTIONS(T, f)                                                                                \
    for (int i = 6; i < INPUT_COUNT; i++) {                                                                  \
        T x = s->real[i], y = s->real[i - 1], whole;                                                         \
        int exponent = 0, quotient = 0;                                                                      \
        put(s, !!isnan(x) + 2 * !!isfinite(x) + 4 * !!isnormal(x) + 8 * !!signbit(x) + 16 * !!isinf(x));     \
        put(s, fpclassify(x)), put(s, ilogb##f(x)), put(s, isunordered(x, y)), put(s, islessgreater(x, y));  \
        put(s, isless(x, y) + 2 * islessequal(x, y) + 4 * isgreater(x, y) + 8 * isgreaterequal(x, y));       \
        put_real(s, frexp##f(x, &exponent)), put(s, isfinite(x) ? exponent : 0);                             \
        put_real(s, modf##f(x, &whole)), put_real(s, whole), put_real(s, nearbyint##f(x));                   \
        put_real(s, ldexp##f(x, s->small[i])), put_real(s, scalbln##f(x, s->bits[i]));                       \
        put_real(s, fma##f(x, y, 1)), put_real(s, copysign##f(2, isnan(x) ? 1 : x));                         \
        put_real(s, sqrt##f(x)), put_real(s, floor##f(x)), put_real(s, fmod##f(x, y));                       \
        if (fabs##f(x) < 1e9)                                                                                \
            put(s, lround##f(x)), put(s, llrint##f(x));                                                      \
        if (isfinite(x) && isfinite(y) && y)                                                                 \
            put_real(s, remquo##f(x, y, &quotient)), put(s, quotient % 8);                                   \
    }

SAMPLE(in_single_precision){EXACT_FUNCTIONS(float, f)}

SAMPLE(in_double_precision){EXACT_FUNCTIONS(double, )}

SAMPLE(transcendental)
{
    double x = s->real[0], sine, cosine;
    sincos(x, &sine, &cosine);
    /* Rounded, as two ways to compute them may differ in the last place. */
    put_real(s, (float)sine), put_real(s, (float)cosine), put_real(s, (float)pow(fabs(x), 0.3));
    put_real(s, (float)atan2(x, 2)), put_real(s, (float)__builtin_exp(x / 100)), put_real(s, (float)erf(x));
    put_real(s, INFINITY), put_real(s, -HUGE_VAL), put_real(s, NAN), put_real(s, nan("")), put_real(s, M_PI);
}

#include <tgmath.h>

SAMPLE(type_generic)
{
    float f = fabs((float)s->real[0]);
    int exponent;
    put_real(s, sqrt(f)), put_real(s, sqrt(s->small[0])), put_real(s, fmax(f, 0.1)),
        put_real(s, fmod(f, 0.3f));
    put_real(s, fma(f, f, f)), put_real(s, frexp(f, &exponent)), put_real(s, ldexp(sqrt(floor(f)), 2));
    put(s, lround(f));
}

typedef struct point {
    float x, y;
} point;

int front_unsized[] = {40, 50};

TORNADO_TASK point front_elsewhere(point p, int by)
{
    return (point){p.x + by, p.y * front_unsized[by & 1]};
}

// NOLINTEND
