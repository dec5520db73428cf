/* Maths on single numbers. The macros choose a function by their arguments' common type, as C's operators do,
 * and evaluate each argument once. */
#ifndef TORNADO_TYPES_SCALARS_H
#define TORNADO_TYPES_SCALARS_H

#include <stdbool.h>
#include <stdint.h>

#define TORNADO_PI 3.14159265358979323846
#define TORNADO_FLOAT_PI 3.14159265358979323846F

/* For any number. A NaN loses in min and max, as in fmin and fmax, and clamp keeps it. */
#define tornado_min(a, b) TORNADO_FOR_NUMBER_(min, (a) + (b))(a, b)
#define tornado_max(a, b) TORNADO_FOR_NUMBER_(max, (a) + (b))(a, b)
#define tornado_abs(x) TORNADO_FOR_NUMBER_(abs, +(x))(x)
#define tornado_clamp(x, low, high) TORNADO_FOR_NUMBER_(clamp, (x) + (low) + (high))(x, low, high)

/* The rest work in float for floats and halves, and in double for doubles and integers. */

#define tornado_exp(x) TORNADO_FROM_LIBM_(exp, +(x))(x)
#define tornado_log(x) TORNADO_FROM_LIBM_(log, +(x))(x)
#define tornado_log2(x) TORNADO_FROM_LIBM_(log2, +(x))(x)
#define tornado_sqrt(x) TORNADO_FROM_LIBM_(sqrt, +(x))(x)
#define tornado_pow(x, y) TORNADO_FROM_LIBM_(pow, (x) + (y))(x, y)
#define tornado_floor(x) TORNADO_FROM_LIBM_(floor, +(x))(x)
#define tornado_ceil(x) TORNADO_FROM_LIBM_(ceil, +(x))(x)
#define tornado_sin(x) TORNADO_FROM_LIBM_(sin, +(x))(x)
#define tornado_cos(x) TORNADO_FROM_LIBM_(cos, +(x))(x)
#define tornado_tan(x) TORNADO_FROM_LIBM_(tan, +(x))(x)
#define tornado_asin(x) TORNADO_FROM_LIBM_(asin, +(x))(x)
#define tornado_acos(x) TORNADO_FROM_LIBM_(acos, +(x))(x)
#define tornado_atan(x) TORNADO_FROM_LIBM_(atan, +(x))(x)
#define tornado_atan2(y, x) TORNADO_FROM_LIBM_(atan2, (y) + (x))(y, x)
#define tornado_tanh(x) TORNADO_FROM_LIBM_(tanh, +(x))(x)
#define tornado_asinh(x) TORNADO_FROM_LIBM_(asinh, +(x))(x)
#define tornado_acosh(x) TORNADO_FROM_LIBM_(acosh, +(x))(x)

/* x - floor(x), but always below 1. */
#define tornado_fract(x) TORNADO_FOR_REAL_(fract, +(x))(x)
/* Of pi times x, with no loss for large x. */
#define tornado_sinpi(x) TORNADO_FOR_REAL_(sinpi, +(x))(x)
#define tornado_cospi(x) TORNADO_FOR_REAL_(cospi, +(x))(x)
/* 1 or -1. Zeros and NaN are kept. */
#define tornado_signum(x) TORNADO_FOR_REAL_(signum, +(x))(x)
#define tornado_to_radians(degrees) TORNADO_FOR_REAL_(to_radians, +(degrees))(degrees)

/* The steps from a to b among the numbers of their type, as a uint64_t; its largest value if either is NaN.
 */
#define tornado_ulp_distance(a, b) TORNADO_FOR_REAL_(ulp_distance, (a) + (b))(a, b)
#define tornado_is_equal_ulp(a, b, steps) (tornado_ulp_distance(a, b) <= (uint64_t)(steps))
/* Whether they are equal, or differ by `tolerance` at most. */
#define tornado_is_equal_tol(a, b, tolerance) TORNADO_FOR_REAL_(is_equal_tol, (a) + (b))(a, b, tolerance)

#ifdef __FLT16_MANT_DIG__
#define TORNADO_HAS_HALF 1
__extension__ typedef _Float16 tornado_half;
#define TORNADO_IF_HALF_(...) __VA_ARGS__
#else
#define TORNADO_IF_HALF_(...)
#endif

/* Behind the macros: tornado_float_min and so on, which are also what vectors do to each lane. */

/* To C++, compound literals are an extension. */
#define TORNADO_INLINE_ __extension__ static inline __attribute__((__unused__))

/* clang-format off */
#define TORNADO_FOR_NUMBER_(name, model)                                                                     \
    _Generic(model, TORNADO_IF_HALF_(tornado_half: tornado_half_##name,)                                     \
        int: tornado_int_##name, long: tornado_long_##name, long long: tornado_long_##name,                  \
        unsigned: tornado_uint_##name, unsigned long: tornado_ulong_##name,                                  \
        unsigned long long: tornado_ulong_##name, float: tornado_float_##name, double: tornado_double_##name)
#define TORNADO_BY_PRECISION_(model, single, other)                                                          \
    _Generic(model, TORNADO_IF_HALF_(tornado_half: (single),) float: (single), default: (other))
/* clang-format on */
#define TORNADO_FOR_REAL_(name, model)                                                                       \
    TORNADO_BY_PRECISION_(model, tornado_float_##name, tornado_double_##name)
#define TORNADO_FROM_LIBM_(name, model) TORNADO_BY_PRECISION_(model, __builtin_##name##f, __builtin_##name)

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists */

#define TORNADO_FORMULA_(T, name, parameters, ...)                                                           \
    TORNADO_INLINE_ T name parameters                                                                        \
    {                                                                                                        \
        return (T)(__VA_ARGS__);                                                                             \
    }

/* clang-format off */
#define TORNADO_NUMBER_(S, T, least, most, magnitude)                                                        \
    TORNADO_FORMULA_(T, S##_splat, (T a), a)                                                                 \
    TORNADO_FORMULA_(T, S##_add, (T a, T b), a + b)                                                          \
    TORNADO_FORMULA_(T, S##_sub, (T a, T b), a - b)                                                          \
    TORNADO_FORMULA_(T, S##_mult, (T a, T b), a * b)                                                         \
    TORNADO_FORMULA_(T, S##_div, (T a, T b), a / b)                                                          \
    TORNADO_FORMULA_(T, S##_min, (T a, T b), least)                                                          \
    TORNADO_FORMULA_(T, S##_max, (T a, T b), most)                                                           \
    TORNADO_FORMULA_(T, S##_abs, (T a), magnitude)                                                           \
    TORNADO_FORMULA_(T, S##_clamp, (T a, T low, T high), a < low ? low : a > high ? high : a)

#define TORNADO_INTEGER_(S, T, magnitude) TORNADO_NUMBER_(S, T, b < a ? b : a, b > a ? b : a, magnitude)

/* `f` is the suffix of math.h's names, and `precision` is in bits. */
#define TORNADO_REAL_(S, T, f, precision)                                                                    \
    TORNADO_NUMBER_(S, T, __builtin_fmin##f(a, b), __builtin_fmax##f(a, b), __builtin_fabs##f(a))            \
    TORNADO_FORMULA_(T, S##_sqrt, (T a), __builtin_sqrt##f(a))                                               \
    TORNADO_FORMULA_(T, S##_floor, (T a), __builtin_floor##f(a))                                             \
    TORNADO_FORMULA_(T, S##_sin, (T a), __builtin_sin##f(a))                                                 \
    TORNADO_FORMULA_(T, S##_cos, (T a), __builtin_cos##f(a))                                                 \
    TORNADO_FORMULA_(T, S##_fract, (T a), S##_clamp(S##_sub(a, S##_floor(a)), 0, (T)(1 - 1.0 / (1LL << (precision)))))

/* `Bits` is the unsigned integer of the same size. */
#define TORNADO_BITS_(S, T, Bits)                                                                            \
    TORNADO_INLINE_ Bits S##_to_bits(T a) { union { T from; Bits to; } both = {a}; return both.to; }         \
    TORNADO_INLINE_ T S##_from_bits(Bits a) { union { Bits from; T to; } both = {a}; return both.to; }

#define TORNADO_PRECISE_(S, T, f, Bits)                                                                      \
    TORNADO_BITS_(S, T, Bits)                                                                                \
    TORNADO_FORMULA_(T, S##_signum, (T a), a > 0 ? 1 : a < 0 ? -1 : a)                                       \
    TORNADO_FORMULA_(T, S##_to_radians, (T a), a * (T)(TORNADO_PI / 180))                                    \
    TORNADO_FORMULA_(bool, S##_is_equal_tol, (T a, T b, T tolerance), a == b || S##_abs(a - b) <= tolerance) \
    /* The same angle from -1 to 1, exactly. */                                                              \
    TORNADO_FORMULA_(T, S##_half_turns_, (T a), a - 2 * __builtin_rint##f(a / 2))                            \
    TORNADO_FORMULA_(T, S##_cospi, (T a), S##_sin((T)TORNADO_PI * ((T)0.5 - S##_abs(S##_half_turns_(a)))))   \
    TORNADO_INLINE_ T S##_sinpi(T a)                                                                         \
    {                                                                                                        \
        T turns = S##_half_turns_(a), size = S##_abs(turns);                                                 \
        T sine = S##_sin((T)TORNADO_PI * S##_min(size, 1 - size));                                           \
        return __builtin_copysign##f(sine, sine == 0 ? a : turns);                                           \
    }                                                                                                        \
    TORNADO_INLINE_ uint64_t S##_ulp_distance(T a, T b)                                                      \
    {                                                                                                        \
        uint64_t from = S##_to_bits(S##_abs(a)), to = S##_to_bits(S##_abs(b));                               \
        if (__builtin_isunordered(a, b))                                                                     \
            return UINT64_MAX;                                                                               \
        return (a < 0) != (b < 0) ? from + to : from < to ? to - from : from - to;                           \
    }

TORNADO_INTEGER_(tornado_byte, int8_t, a < 0 ? -a : a)
TORNADO_INTEGER_(tornado_short, int16_t, a < 0 ? -a : a)
TORNADO_INTEGER_(tornado_int, int32_t, a < 0 ? -a : a)
TORNADO_INTEGER_(tornado_long, int64_t, a < 0 ? -a : a)
TORNADO_INTEGER_(tornado_ubyte, uint8_t, a)
TORNADO_INTEGER_(tornado_uint, uint32_t, a)
TORNADO_INTEGER_(tornado_ulong, uint64_t, a)
TORNADO_IF_HALF_(TORNADO_REAL_(tornado_half, tornado_half, f, 11))
TORNADO_REAL_(tornado_float, float, f, 24)
TORNADO_REAL_(tornado_double, double, , 53)
TORNADO_PRECISE_(tornado_float, float, f, uint32_t)
TORNADO_PRECISE_(tornado_double, double, , uint64_t)
/* clang-format on */

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
