/* Numbers of 16 and 8 bits. Conversions round to the nearest, ties to even, and a NaN stays a NaN. */
#ifndef TORNADO_TYPES_FORMATS_H
#define TORNADO_TYPES_FORMATS_H

#include <tornado/types/scalars.h>

/* Structs, so that arithmetic on the bits is an error. */
typedef struct tornado_bfloat16 {
    uint16_t bits;
} tornado_bfloat16;

/* It has no infinity: what is too large becomes 448. */
typedef struct tornado_fp8_e4m3 {
    uint8_t bits;
} tornado_fp8_e4m3;

typedef struct tornado_fp8_e5m2 {
    uint8_t bits;
} tornado_fp8_e5m2;

#ifdef TORNADO_HAS_HALF
/* tornado_half is _Float16, so casts do the same. */
TORNADO_FORMULA_(tornado_half, tornado_half_from_float, (float x), x)
TORNADO_FORMULA_(float, tornado_half_to_float, (tornado_half x), x)
TORNADO_BITS_(tornado_half, tornado_half, uint16_t)
#endif

/* Drops the low `count` bits. A carry out of a float's fraction raises its exponent, as it should. */
TORNADO_INLINE_ uint32_t tornado_round_bits_(uint32_t bits, int count)
{
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

TORNADO_INLINE_ tornado_bfloat16 tornado_bfloat16_from_float(float x)
{
    uint32_t bits = tornado_float_to_bits(x);
    return (tornado_bfloat16){
        (uint16_t)(__builtin_isnan(x) ? bits >> 16 | 0x40 : tornado_round_bits_(bits, 16))};
}

TORNADO_INLINE_ float tornado_bfloat16_to_float(tornado_bfloat16 x)
{
    return tornado_float_from_bits((uint32_t)x.bits << 16);
}

/* `top` is the code of all that is too large, and those above it are NaN. */
TORNADO_INLINE_ uint8_t tornado_fp8_encode_(float x, int fraction_bits, int bias, uint32_t top)
{
    float size = tornado_float_abs(x), steps = size * (float)(1 << (bias - 1 + fraction_bits));
    uint32_t code = tornado_round_bits_(tornado_float_to_bits(size), 23 - fraction_bits) -
                    ((uint32_t)(127 - bias) << fraction_bits);
    if (steps < (float)(1 << fraction_bits))
        code = (uint32_t)__builtin_rintf(steps);
    code = __builtin_isnan(x) ? 0x7f : tornado_uint_min(code, top);
    return (uint8_t)(code | (tornado_float_to_bits(x) >> 24 & 0x80));
}

TORNADO_INLINE_ float tornado_fp8_decode_(uint8_t bits, int fraction_bits, int bias, uint32_t top,
                                          float at_top)
{
    uint32_t code = bits & 0x7fU;
    float size =
        tornado_float_from_bits((code + ((uint32_t)(127 - bias) << fraction_bits)) << (23 - fraction_bits));
    if (code >> fraction_bits == 0)
        size = (float)code / (float)(1 << (bias - 1 + fraction_bits));
    if (code >= top)
        size = code == top ? at_top : __builtin_nanf("");
    return bits & 0x80 ? -size : size;
}

#define TORNADO_FP8_(T, fraction_bits, bias, top, at_top)                                                    \
    TORNADO_INLINE_ T T##_from_float(float x)                                                                \
    {                                                                                                        \
        return (T){tornado_fp8_encode_(x, fraction_bits, bias, top)};                                        \
    }                                                                                                        \
    TORNADO_FORMULA_(float, T##_to_float, (T x),                                                             \
                     tornado_fp8_decode_(x.bits, fraction_bits, bias, top, at_top))

TORNADO_FP8_(tornado_fp8_e4m3, 3, 7, 0x7e, 448)
TORNADO_FP8_(tornado_fp8_e5m2, 2, 15, 0x7c, __builtin_inff())

/* Quantised products */

/* `sum` plus the products of four pairs of bytes. */
TORNADO_INLINE_ int32_t tornado_dp4a(const int8_t *a, const int8_t *b, int32_t sum)
{
    return sum + (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
}

/* Likewise, of the signed bytes of two words. */
TORNADO_INLINE_ int32_t tornado_dp4a_packed(int32_t a, int32_t b, int32_t sum)
{
    const int8_t left[] = {(int8_t)a, (int8_t)(a >> 8), (int8_t)(a >> 16), (int8_t)(a >> 24)};
    const int8_t right[] = {(int8_t)b, (int8_t)(b >> 8), (int8_t)(b >> 16), (int8_t)(b >> 24)};
    return tornado_dp4a(left, right, sum);
}

TORNADO_INLINE_ float tornado_dequantize_fused_result(int32_t sum, float weight_scale, float input_scale)
{
    return (float)sum * weight_scale * input_scale;
}

#endif
