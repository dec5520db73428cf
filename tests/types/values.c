/* What <tornado/types.h> computes, on the host. tests/differential/types.c shows that tasks agree. */
#include <math.h>
#include <tornado/types.h>

#include "tests/support/suite.h"

#define assert_lanes(vector, ...)                                                                            \
    do {                                                                                                     \
        __auto_type found_ = (vector);                                                                       \
        __typeof__(found_) expected_ = {{__VA_ARGS__}};                                                      \
        ck_assert_mem_eq(&found_, &expected_, sizeof found_);                                                \
    } while (0)

TEST(the_common_type_chooses_the_function)
{
    int calls = 0;
    ck_assert_int_eq(tornado_min(calls++, 5), 0);
    ck_assert_int_eq(calls, 1);
    ck_assert_int_eq(tornado_max(1, 5000000000), 5000000000);
    ck_assert_int_eq(tornado_abs((int8_t)-128), 128);
    ck_assert(tornado_max(1ULL, UINT64_MAX) == UINT64_MAX);
    ck_assert_double_eq(tornado_clamp(7, 0, 2.5), 2.5);
    ck_assert(sizeof tornado_sqrt(2.0F) == 4 && sizeof tornado_sqrt(2) == 8 &&
              sizeof tornado_pow(2.0F, 2) == 4);
    ck_assert_float_eq(tornado_min(NAN, 1), 1);
    ck_assert_float_nan(tornado_clamp(NAN, 0, 1));
}

TEST(fractions_signs_and_angles)
{
    ck_assert_float_eq(tornado_fract(-1.25F), 0.75F);
    ck_assert(tornado_fract(-1e-20F) < 1 && tornado_fract(-1e-20) < 1);
    ck_assert(tornado_signum(-3.0) == -1 && tornado_signum(0.1F) == 1 && signbit(tornado_signum(-0.0)));
    ck_assert_double_nan(tornado_signum(NAN));
    ck_assert_double_eq(tornado_to_radians(180), M_PI);
    for (int i = -400; i <= 400; i++) {
        ck_assert_double_eq_tol(tornado_sinpi(i / 64.0 + 0x1p40), sin(M_PI * i / 64), 1e-14);
        ck_assert_float_eq_tol(tornado_cospi((float)i / 64 + 4096), (float)cos(M_PI * i / 64), 2e-7F);
        ck_assert(tornado_sinpi(i) == 0 && !signbit(tornado_sinpi(i)) == (i >= 0) &&
                  tornado_cospi(i + 0.5) == 0);
    }
    ck_assert(tornado_cospi(1e30F) == 1 && isnan(tornado_sinpi(INFINITY)));
}

TEST(comparisons)
{
    ck_assert_uint_eq(tornado_ulp_distance(1.0F, nextafterf(1, 2)), 1);
    ck_assert_uint_eq(tornado_ulp_distance(-0x1p-1074, 0x1p-1073), 3);
    ck_assert_uint_eq(tornado_ulp_distance(-0.0, 0.0), 0);
    ck_assert(tornado_is_equal_ulp(1.0, 1 + 0x1p-51, 2) && !tornado_is_equal_ulp(NAN, NAN, 1000));
    ck_assert(tornado_is_equal_tol(INFINITY, INFINITY, 0) && !tornado_is_equal_tol(1.0, 1.2, 0.1));
}

/* Each code survives a round trip, and what lies between two goes to the nearer, or else the even one. */
#define FORMAT(T, sign, last_finite, largest, beyond)                                                        \
    TEST(T##_rounds)                                                                                         \
    {                                                                                                        \
        for (int code = 0; code < (last_finite); code++) {                                                   \
            float low = T##_to_float((T){code}), high = T##_to_float((T){code + 1});                         \
            float middle = low + (high - low) / 2;                                                           \
            ck_assert(low < high && T##_from_float(low).bits == code &&                                      \
                      T##_from_float(-high).bits == (sign) + code + 1 &&                                     \
                      T##_from_float(middle).bits == code + code % 2 &&                                      \
                      T##_from_float(nextafterf(middle, 0)).bits == code &&                                  \
                      T##_from_float(nextafterf(middle, high)).bits == code + 1);                            \
        }                                                                                                    \
        ck_assert_float_eq(T##_to_float((T){(sign) + (last_finite)}), -(largest));                           \
        ck_assert_float_eq(T##_to_float(T##_from_float(1.5F)), 1.5F);                                        \
        ck_assert_float_eq(T##_to_float(T##_from_float(3.4e38F)), beyond);                                   \
        ck_assert_float_eq(T##_to_float(T##_from_float(-INFINITY)), -(beyond));                              \
        ck_assert_float_nan(T##_to_float(T##_from_float(tornado_float_from_bits(0x7f800001))));              \
        ck_assert_float_nan(T##_to_float(T##_from_float(tornado_float_from_bits(0xffffffff))));              \
    }

FORMAT(tornado_bfloat16, 0x8000, 0x7f7f, 0x1.fep127F, INFINITY)
FORMAT(tornado_fp8_e4m3, 0x80, 0x7e, 448, 448)
FORMAT(tornado_fp8_e5m2, 0x80, 0x7b, 57344, INFINITY)

TEST(halves)
{
    ck_assert_uint_eq(tornado_half_to_bits(tornado_half_from_float(1 + 0x1p-11F)), 0x3c00);
    ck_assert_uint_eq(tornado_half_to_bits(tornado_half_from_float(1 + 0x3p-11F)), 0x3c02);
    ck_assert_float_eq(tornado_half_to_float(tornado_half_from_bits(1)), 0x1p-24F);
    ck_assert_float_nan(tornado_half_to_float(tornado_half_from_float(NAN)));
}

TEST(quantised_products)
{
    ck_assert_int_eq(tornado_dp4a((int8_t[]){1, -2, 3, -128}, (int8_t[]){5, 6, 7, -128}, 100), 16498);
    ck_assert_int_eq(tornado_dp4a_packed((int32_t)0x8003fe01, (int32_t)0x80070605, 100), 16498);
    ck_assert_float_eq(tornado_dequantize_fused_result(12, 0.5F, 3), 18);
}

TEST(vectors)
{
    ck_assert(sizeof(tornado_float3) == 12 && sizeof(tornado_half16) == 32 && _Alignof(tornado_int8) == 4);
    tornado_float4 a = tornado_float4_of(1, -2, 2, 4), b = {.x = 8, .y = 4, .z = 1, .w = 0.5F};
    assert_lanes(a.high, 2, 4);
    assert_lanes(tornado_float4_sub(tornado_float4_add(a, a), b), -6, -8, 3, 7.5F);
    assert_lanes(tornado_float4_div(tornado_float4_mult(a, a), b), 0.125F, 1, 4, 32);
    assert_lanes(tornado_float4_dec(tornado_float4_scale(tornado_float4_inc(a, 1), 3), 2), 4, -5, 7, 13);
    assert_lanes(tornado_float4_min(a, b), 1, -2, 1, 0.5F);
    assert_lanes(tornado_float4_max(a, b), 8, 4, 2, 4);
    assert_lanes(tornado_float4_clamp(a, 0, 3), 1, 0, 2, 3);
    assert_lanes(tornado_float4_normalise(a), 0.2F, -0.4F, 0.4F, 0.8F);
    assert_lanes(tornado_double2_fract(tornado_double2_of(-0.25, 3.5)), 0.75, 0.5);
    assert_lanes(tornado_int3_cross(tornado_int3_of(1, 2, 3), tornado_int3_of(4, 5, 6)), -3, 6, -3);
    assert_lanes(tornado_ubyte3_inc(tornado_ubyte3_of(1, 2, 255), 1), 2, 3, 0);
    ck_assert_float_eq(tornado_float4_dot(a, b), 4);
    ck_assert(tornado_float4_is_equal(a, a) && !tornado_float4_is_equal(a, tornado_float4_abs(a)));
    tornado_int16 all = tornado_int16_of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    ck_assert(tornado_int16_sum(all) == 136 && all.high.high.z == 15 && all.s[9] == 10);
    tornado_matrix4x4_float turn = {{{{0, -1, 0, 9}}, {{1, 0, 0, 9}}, {{0, 0, 2, 9}}, {{9, 9, 9, 9}}}};
    tornado_float3 turned = tornado_rotate(turn, tornado_float3_of(1, 2, 3));
    ck_assert(turned.x == -2 && turned.y == 1 && turned.z == 6);
}

TEST(matrices)
{
    int line[2];
    tornado_matrix2d_int a = {(int[]){1, 2, 3, 4, 5, 6}, 2, 3}, b = {(int[6]){0}, 3, 2},
                         c = {(int[4]){0}, 2, 2};
    ck_assert(tornado_matrix2d_int_get(a, 1, 0) == 4 && tornado_matrix2d_int_row(a, 1) == a.data + 3);
    tornado_matrix2d_int_transpose(b, a);
    tornado_matrix2d_int_multiply(c, a, b);
    ck_assert(c.data[0] == 14 && c.data[1] == 32 && c.data[2] == 32 && c.data[3] == 77);
    tornado_matrix2d_int_diag(line, b);
    ck_assert(line[0] == 1 && line[1] == 5);
    tornado_matrix2d_int_column(line, a, 2);
    ck_assert(line[0] == 3 && line[1] == 6);
    tornado_matrix2d_int_copy(b, a);
    tornado_matrix2d_int_scale(b, -2);
    ck_assert(tornado_matrix2d_int_min(b) == -12 && tornado_matrix2d_int_max(b) == -2);
    tornado_matrix3d_long cube = {(int64_t[24]){0}, 2, 3, 4};
    tornado_matrix3d_long_fill(cube, 1);
    tornado_matrix3d_long_set(cube, 1, 0, 2, 7);
    ck_assert(cube.data[14] == 7 && tornado_matrix3d_long_sum(cube) == 30);
}

TEST(images_take_x_first)
{
    tornado_image_float image = {(float[]){2, 4, 4, 4, 5, 5, 7, 9}, 4, 2};
    ck_assert_float_eq(tornado_image_float_get(image, 2, 1), 7);
    ck_assert_float_eq(tornado_image_float_mean(image), 5);
    ck_assert_float_eq(tornado_image_float_std_dev(image), 2);
    tornado_volume_short2 volume = {(tornado_short2[24]){{{0}}}, 2, 3, 4};
    tornado_volume_short2_set(volume, 1, 0, 2, tornado_short2_of(5, 6));
    assert_lanes(volume.data[13], 5, 6);
}
