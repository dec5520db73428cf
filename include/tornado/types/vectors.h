/* Short vectors, such as tornado_float4. Each is laid out as an array of its lanes, with no padding and no
 * more alignment than one lane has, so an array of numbers can be read as one of vectors.
 *
 * The lanes are v.s[0] and so on. The first four are also v.x, v.y, v.z and v.w, and the halves of a vector
 * of 4, 8 or 16 are v.low and v.high. The functions are named after the type, as in tornado_float4_add(a, b).
 */
#ifndef TORNADO_TYPES_VECTORS_H
#define TORNADO_TYPES_VECTORS_H

#include <tornado/types/scalars.h>

/* V is a vector type of N lanes of type T, and S is the prefix of the functions on one lane. */

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists */
/* clang-format off */

/* Lanes are spelt out, not looped over, so that vectors stay in registers at any level of optimisation. */
#define TORNADO_LANES_2_(F, f) F(f, 0), F(f, 1)
#define TORNADO_LANES_3_(F, f) TORNADO_LANES_2_(F, f), F(f, 2)
#define TORNADO_LANES_4_(F, f) TORNADO_LANES_3_(F, f), F(f, 3)
#define TORNADO_LANES_8_(F, f) TORNADO_LANES_4_(F, f), F(f, 4), F(f, 5), F(f, 6), F(f, 7)
#define TORNADO_LANES_16_(F, f)                                                                              \
    TORNADO_LANES_8_(F, f), F(f, 8), F(f, 9), F(f, 10), F(f, 11), F(f, 12), F(f, 13), F(f, 14), F(f, 15)

#define TORNADO_NAMED_(T, i) T s##i
#define TORNADO_SAME_(value, i) value
#define TORNADO_UNARY_(f, i) f(a.s[i])
#define TORNADO_BINARY_(f, i) f(a.s[i], b.s[i])
#define TORNADO_BOUNDED_(f, i) f(a.s[i], low, high)
#define TORNADO_ADDED_(f, i) sum = f(sum, a.s[i])
#define TORNADO_COMPARED_(equal, i) equal &= a.s[i] == b.s[i]

#define TORNADO_FIELDS_2_(S, T) struct { T x, y; };
#define TORNADO_FIELDS_3_(S, T) struct { T x, y, z; };
#define TORNADO_HALVES_(Half, T) struct { T x, y, z, w; }; struct { Half low, high; };
#define TORNADO_FIELDS_4_(S, T) TORNADO_HALVES_(S##2, T)
#define TORNADO_FIELDS_8_(S, T) TORNADO_HALVES_(S##4, T)
#define TORNADO_FIELDS_16_(S, T) TORNADO_HALVES_(S##8, T)

#define TORNADO_LANEWISE_(V, N, name, parameters, F, f)                                                      \
    TORNADO_INLINE_ V V##_##name parameters { return (V){{TORNADO_LANES_##N##_(F, f)}}; }
#define TORNADO_OF_ONE_(V, S, N, name) TORNADO_LANEWISE_(V, N, name, (V a), TORNADO_UNARY_, S##_##name)
#define TORNADO_OF_TWO_(V, S, N, name) TORNADO_LANEWISE_(V, N, name, (V a, V b), TORNADO_BINARY_, S##_##name)
#define TORNADO_WITH_NUMBER_(V, T, name, operation)                                                          \
    TORNADO_INLINE_ V V##_##name(V a, T b) { return V##_##operation(a, V##_splat(b)); }

#define TORNADO_VECTOR_(V, S, T, N)                                                                          \
    __extension__ typedef union V { T s[N]; TORNADO_FIELDS_##N##_(S, T) } V;                                 \
    TORNADO_LANEWISE_(V, N, of, (TORNADO_LANES_##N##_(TORNADO_NAMED_, T)), TORNADO_NAMED_, )                 \
    TORNADO_LANEWISE_(V, N, splat, (T a), TORNADO_SAME_, a)                                                  \
    TORNADO_LANEWISE_(V, N, clamp, (V a, T low, T high), TORNADO_BOUNDED_, S##_clamp)                        \
    TORNADO_OF_TWO_(V, S, N, add)                                                                            \
    TORNADO_OF_TWO_(V, S, N, sub)                                                                            \
    TORNADO_OF_TWO_(V, S, N, mult)                                                                           \
    TORNADO_OF_TWO_(V, S, N, div)                                                                            \
    TORNADO_OF_TWO_(V, S, N, min)                                                                            \
    TORNADO_OF_TWO_(V, S, N, max)                                                                            \
    TORNADO_OF_ONE_(V, S, N, abs)                                                                            \
    TORNADO_WITH_NUMBER_(V, T, inc, add)                                                                     \
    TORNADO_WITH_NUMBER_(V, T, dec, sub)                                                                     \
    TORNADO_WITH_NUMBER_(V, T, scale, mult)                                                                  \
    TORNADO_WITH_NUMBER_(V, T, scale_by_inverse, div)                                                        \
    TORNADO_INLINE_ T V##_sum(V a)                                                                           \
    {                                                                                                        \
        T sum = 0;                                                                                           \
        TORNADO_LANES_##N##_(TORNADO_ADDED_, S##_add);                                                       \
        return sum;                                                                                          \
    }                                                                                                        \
    TORNADO_FORMULA_(T, V##_dot, (V a, V b), V##_sum(V##_mult(a, b)))                                        \
    TORNADO_INLINE_ bool V##_is_equal(V a, V b)                                                              \
    {                                                                                                        \
        bool equal = true;                                                                                   \
        TORNADO_LANES_##N##_(TORNADO_COMPARED_, equal);                                                      \
        return equal;                                                                                        \
    }

#define TORNADO_REAL_VECTOR_(V, S, T, N)                                                                     \
    TORNADO_VECTOR_(V, S, T, N)                                                                              \
    TORNADO_OF_ONE_(V, S, N, sqrt)                                                                           \
    TORNADO_OF_ONE_(V, S, N, floor)                                                                          \
    TORNADO_OF_ONE_(V, S, N, fract)                                                                          \
    TORNADO_OF_ONE_(V, S, N, sin)                                                                            \
    TORNADO_OF_ONE_(V, S, N, cos)                                                                            \
    TORNADO_FORMULA_(T, V##_length, (V a), S##_sqrt(V##_dot(a, a)))                                          \
    TORNADO_INLINE_ V V##_normalise(V a) { return V##_scale_by_inverse(a, V##_length(a)); }

#define TORNADO_NARROW_(KIND, S, T) KIND(S##2, S, T, 2) KIND(S##3, S, T, 3) KIND(S##4, S, T, 4)

#define TORNADO_ALL_WIDTHS_(KIND, S, T)                                                                      \
    TORNADO_NARROW_(KIND, S, T) KIND(S##8, S, T, 8) KIND(S##16, S, T, 16)                                    \
    TORNADO_INLINE_ S##3 S##3_cross(S##3 a, S##3 b)                                                          \
    {                                                                                                        \
        return S##3_sub(S##3_mult(S##3_of(a.y, a.z, a.x), S##3_of(b.z, b.x, b.y)),                           \
                        S##3_mult(S##3_of(a.z, a.x, a.y), S##3_of(b.y, b.z, b.x)));                          \
    }

TORNADO_NARROW_(TORNADO_VECTOR_, tornado_byte, int8_t)
TORNADO_NARROW_(TORNADO_VECTOR_, tornado_ubyte, uint8_t)
TORNADO_NARROW_(TORNADO_VECTOR_, tornado_short, int16_t)
TORNADO_ALL_WIDTHS_(TORNADO_VECTOR_, tornado_int, int32_t)
TORNADO_IF_HALF_(TORNADO_ALL_WIDTHS_(TORNADO_REAL_VECTOR_, tornado_half, tornado_half))
TORNADO_ALL_WIDTHS_(TORNADO_REAL_VECTOR_, tornado_float, float)
TORNADO_ALL_WIDTHS_(TORNADO_REAL_VECTOR_, tornado_double, double)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* Square matrices that are values, as m.row[i].s[j]. */

typedef struct tornado_matrix4x4_float {
    tornado_float4 row[4];
} tornado_matrix4x4_float;

typedef struct tornado_matrix8x8_float {
    tornado_float8 row[8];
} tornado_matrix8x8_float;

/* The upper left 3 by 3 of `m`, times `v`. */
TORNADO_INLINE_ tornado_float3 tornado_rotate(tornado_matrix4x4_float m, tornado_float3 v)
{
#define TORNADO_ROW_TIMES_(v, i) (m.row[i].x * (v).x + m.row[i].y * (v).y + m.row[i].z * (v).z)
    return tornado_float3_of(TORNADO_LANES_3_(TORNADO_ROW_TIMES_, v));
#undef TORNADO_ROW_TIMES_
}

#endif
