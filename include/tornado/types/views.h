/* Matrices and images: a pointer and sizes, passed by value. A view owns nothing, and its rows are
 * contiguous.
 *
 *     tornado_matrix2d_float m = {tornado_array_new(float, rows * columns), rows, columns};
 *     tornado_matrix2d_float_set(m, i, j, 1);
 *
 * Functions on a whole view are plain loops, so a task that calls one runs it in parallel. */
#ifndef TORNADO_TYPES_VIEWS_H
#define TORNADO_TYPES_VIEWS_H

#include <stddef.h>
#include <tornado/types/vectors.h>

/* W is a view of elements of type E, whose functions have the prefix S. T is the type of their lanes. */

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists */
/* clang-format off */

#define TORNADO_SPREAD_(...) __VA_ARGS__
#define TORNADO_EACH_(i, count) for (ptrdiff_t i = 0; i < (count); i++)

#define TORNADO_VIEW_(W, S, E, T, sizes, count, indices, offset)                                             \
    typedef struct W { E *data; int TORNADO_SPREAD_ sizes; } W;                                              \
    TORNADO_FORMULA_(ptrdiff_t, W##_size, (W v), count)                                                      \
    TORNADO_INLINE_ E W##_get(W v, TORNADO_SPREAD_ indices) { return v.data[offset]; }                       \
    TORNADO_INLINE_ void W##_set(W v, TORNADO_SPREAD_ indices, E value) { v.data[offset] = value; }          \
    TORNADO_INLINE_ void W##_fill(W v, E value)                                                              \
    {                                                                                                        \
        TORNADO_EACH_(element, W##_size(v)) v.data[element] = value;                                         \
    }                                                                                                        \
    TORNADO_INLINE_ void W##_copy(W v, W from)                                                               \
    {                                                                                                        \
        TORNADO_EACH_(element, W##_size(v)) v.data[element] = from.data[element];                            \
    }                                                                                                        \
    TORNADO_INLINE_ void W##_scale(W v, T factor)                                                            \
    {                                                                                                        \
        TORNADO_EACH_(element, W##_size(v)) v.data[element] = S##_mult(v.data[element], S##_splat(factor));  \
    }                                                                                                        \
    TORNADO_FOLD_(W, E, min, v.data[0], S##_min)                                                             \
    TORNADO_FOLD_(W, E, max, v.data[0], S##_max)                                                             \
    TORNADO_FOLD_(W, E, sum, S##_splat(0), S##_add)

#define TORNADO_FOLD_(W, E, name, start, combine)                                                            \
    TORNADO_INLINE_ E W##_##name(W v)                                                                        \
    {                                                                                                        \
        E name = start;                                                                                      \
        TORNADO_EACH_(element, W##_size(v)) name = combine(name, v.data[element]);                           \
        return name;                                                                                         \
    }

#define TORNADO_MATRIX2D_(W, S, E, T)                                                                        \
    TORNADO_VIEW_(W, S, E, T, (rows, columns), (ptrdiff_t)v.rows * v.columns,                                \
                  (ptrdiff_t i, ptrdiff_t j), i * v.columns + j)                                             \
    TORNADO_INLINE_ E *W##_row(W v, ptrdiff_t i) { return v.data + i * v.columns; }                          \
    TORNADO_INLINE_ void W##_column(E *to, W v, ptrdiff_t j)                                                 \
    {                                                                                                        \
        TORNADO_EACH_(row, v.rows) to[row] = W##_get(v, row, j);                                             \
    }                                                                                                        \
    TORNADO_INLINE_ void W##_diag(E *to, W v)                                                                \
    {                                                                                                        \
        TORNADO_EACH_(row, tornado_int_min(v.rows, v.columns)) to[row] = W##_get(v, row, row);               \
    }                                                                                                        \
    TORNADO_INLINE_ void W##_transpose(W to, W from)                                                         \
    {                                                                                                        \
        TORNADO_EACH_(row, to.rows)                                                                          \
            TORNADO_EACH_(column, to.columns) W##_set(to, row, column, W##_get(from, column, row));          \
    }                                                                                                        \
    TORNADO_INLINE_ void W##_multiply(W to, W a, W b)                                                        \
    {                                                                                                        \
        TORNADO_EACH_(row, to.rows)                                                                          \
            TORNADO_EACH_(column, to.columns) {                                                              \
                E sum = S##_splat(0);                                                                        \
                TORNADO_EACH_(term, a.columns)                                                               \
                    sum = S##_add(sum, S##_mult(W##_get(a, row, term), W##_get(b, term, column)));           \
                W##_set(to, row, column, sum);                                                               \
            }                                                                                                \
    }

#define TORNADO_MATRIX3D_(W, S, E, T)                                                                        \
    TORNADO_VIEW_(W, S, E, T, (rows, columns, depth), (ptrdiff_t)v.rows * v.columns * v.depth,               \
                  (ptrdiff_t i, ptrdiff_t j, ptrdiff_t k), (i * v.columns + j) * v.depth + k)

#define TORNADO_IMAGE_(W, S, E, T)                                                                           \
    TORNADO_VIEW_(W, S, E, T, (width, height), (ptrdiff_t)v.width * v.height,                                \
                  (ptrdiff_t x, ptrdiff_t y), y * v.width + x)

#define TORNADO_VOLUME_(W, S, E, T)                                                                          \
    TORNADO_VIEW_(W, S, E, T, (width, height, depth), (ptrdiff_t)v.width * v.height * v.depth,               \
                  (ptrdiff_t x, ptrdiff_t y, ptrdiff_t z), (z * v.height + y) * v.width + x)

/* Rows are summed first, as one running float would stop growing in a large image. */
#define TORNADO_FLOAT_IMAGE_(W, S, E)                                                                        \
    TORNADO_IMAGE_(W, S, E, float)                                                                           \
    TORNADO_INLINE_ E W##_moment_(W v, E centre, bool is_squared)                                            \
    {                                                                                                        \
        E total = S##_splat(0);                                                                              \
        TORNADO_EACH_(row, v.height) {                                                                       \
            E sum = S##_splat(0);                                                                            \
            TORNADO_EACH_(column, v.width) {                                                                 \
                E distance = S##_sub(W##_get(v, column, row), centre);                                       \
                sum = S##_add(sum, is_squared ? S##_mult(distance, distance) : distance);                    \
            }                                                                                                \
            total = S##_add(total, sum);                                                                     \
        }                                                                                                    \
        return S##_div(total, S##_splat((float)W##_size(v)));                                                \
    }                                                                                                        \
    TORNADO_INLINE_ E W##_mean(W v) { return W##_moment_(v, S##_splat(0), false); }                          \
    TORNADO_INLINE_ E W##_std_dev(W v) { return S##_sqrt(W##_moment_(v, W##_mean(v), true)); }

TORNADO_MATRIX2D_(tornado_matrix2d_int, tornado_int, int32_t, int32_t)
TORNADO_MATRIX2D_(tornado_matrix2d_float, tornado_float, float, float)
TORNADO_MATRIX2D_(tornado_matrix2d_double, tornado_double, double, double)
TORNADO_MATRIX2D_(tornado_matrix2d_float4, tornado_float4, tornado_float4, float)

TORNADO_MATRIX3D_(tornado_matrix3d_short, tornado_short, int16_t, int16_t)
TORNADO_MATRIX3D_(tornado_matrix3d_int, tornado_int, int32_t, int32_t)
TORNADO_MATRIX3D_(tornado_matrix3d_long, tornado_long, int64_t, int64_t)
TORNADO_MATRIX3D_(tornado_matrix3d_float, tornado_float, float, float)
TORNADO_MATRIX3D_(tornado_matrix3d_double, tornado_double, double, double)
TORNADO_MATRIX3D_(tornado_matrix3d_float4, tornado_float4, tornado_float4, float)

TORNADO_FLOAT_IMAGE_(tornado_image_float, tornado_float, float)
TORNADO_FLOAT_IMAGE_(tornado_image_float3, tornado_float3, tornado_float3)
TORNADO_FLOAT_IMAGE_(tornado_image_float4, tornado_float4, tornado_float4)
TORNADO_FLOAT_IMAGE_(tornado_image_float8, tornado_float8, tornado_float8)
TORNADO_IMAGE_(tornado_image_byte3, tornado_byte3, tornado_byte3, int8_t)
TORNADO_IMAGE_(tornado_image_byte4, tornado_byte4, tornado_byte4, int8_t)
TORNADO_IMAGE_(tornado_image_ubyte3, tornado_ubyte3, tornado_ubyte3, uint8_t)
TORNADO_IMAGE_(tornado_image_ubyte4, tornado_ubyte4, tornado_ubyte4, uint8_t)

TORNADO_VOLUME_(tornado_volume_short2, tornado_short2, tornado_short2, int16_t)

/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
