/* <tornado/types.h> in tasks. Stands for TornadoVM's vectortypes, vector.api, matrices, images, slam and
 * quantization, and the small formats of arrays. tests/types checks the values themselves. */
#include <tornado/types.h>

#include "tests/support/differential.h"

enum {
    N = 130
};

/* A task and its arrays for each kind of lane, in two widths. */
/* NOLINTBEGIN(bugprone-macro-parentheses): types */
#define MIX(V, a, b)                                                                                         \
    V##_add(V##_clamp(V##_mult(a, V##_dec(b, 1)), 1, 9),                                                     \
            V##_div(V##_sub(V##_max(a, b), V##_scale(V##_min(a, b), 2)), V##_inc(V##_abs(b), 1)))
#define VECTORS(name, T, Narrow, Wide)                                                                       \
    TORNADO_TASK static void name##_task(const Narrow *a, Narrow *b, const Wide *c, Wide *d, int n)          \
    {                                                                                                        \
        for (TORNADO_PARALLEL int i = 0; i < n; i++) {                                                       \
            b[i] = MIX(Narrow, a[i], b[i]);                                                                  \
            b[i].y = Narrow##_dot(a[i], b[i]);                                                               \
            Wide mixed = MIX(Wide, c[i], d[i]);                                                              \
            d[i].low = mixed.high;                                                                           \
            d[i].w = mixed.s[i % COUNT_OF(mixed.s)] + (T)Wide##_is_equal(mixed, c[i]);                       \
        }                                                                                                    \
    }                                                                                                        \
    TEST(name)                                                                                               \
    {                                                                                                        \
        void *a = random_array(T, 3 * N), *b = random_array(T, 3 * N), *c = random_array(T, 16 * N),         \
             *d = random_array(T, 16 * N);                                                                   \
        assert_task(name##_task, (a, b, c, d, N), .parallel = "i", .strict_math = true);                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

VECTORS(byte_vectors, int8_t, tornado_byte3, tornado_byte4)
VECTORS(int_vectors, int, tornado_int2, tornado_int8)
VECTORS(half_vectors, tornado_half, tornado_half3, tornado_half4)
VECTORS(float_vectors, float, tornado_float3, tornado_float16)
VECTORS(double_vectors, double, tornado_double2, tornado_double4)

TORNADO_TASK static tornado_float4 total(const tornado_float4 *x, int n)
{
    tornado_float4 sum = tornado_float4_splat(1);
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        sum = tornado_float4_add(sum, x[i]);
    return sum;
}

TEST(a_vector_is_reduced)
{
    void *x = random_array(float, 4 * 1000);
    assert_task(total, (x, 1000), .parallel = "i", .explains = "a reduction");
}

TORNADO_TASK static void scalar_maths(const float *x, const double *y, float (*f)[8], double (*d)[4], int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        f[i][0] = tornado_sinpi(x[i] * 1000);
        f[i][1] = tornado_cospi(x[i]);
        f[i][2] = tornado_fract(x[i]) + tornado_signum(x[i]);
        f[i][3] = tornado_clamp(x[i], -1, 2) + tornado_to_radians(x[i]);
        f[i][4] = tornado_exp(x[i]) + tornado_pow(tornado_abs(x[i]), 3) + tornado_atan2(x[i], 2);
        f[i][5] =
            (float)(tornado_min(i, 7) + tornado_max(i, 9L) + tornado_abs(i - 50) + tornado_clamp(i, 3U, 8U));
        f[i][6] = (float)tornado_ulp_distance(x[i], x[i] * 1.00001F);
        f[i][7] = (float)(tornado_is_equal_tol(x[i], 1, 0.5F) + tornado_is_equal_ulp(x[i], 1, 1 << 23));
        d[i][0] = tornado_sinpi(y[i]);
        d[i][1] = tornado_cospi(y[i] * 1024);
        d[i][2] = tornado_fract(y[i]) * tornado_signum(y[i]);
        d[i][3] = tornado_sqrt(i) + tornado_asinh(y[i]) + tornado_max(y[i], x[i]);
    }
}

TEST(maths_on_numbers)
{
    float *x = random_array(float, N);
    double *y = random_between(double, N, -9, 9);
    void *f = random_array(float, 8 * N), *d = random_array(double, 4 * N);
    assert_task(scalar_maths, (x, y, f, d, N), .parallel = "i", .tolerance = 1e-6);
}

TORNADO_TASK static void round_trips(const float *x, float (*back)[4], tornado_bfloat16 *brain, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        back[i][0] = tornado_half_to_float(tornado_half_from_float(x[i]));
        back[i][1] = tornado_bfloat16_to_float(brain[i]);
        back[i][2] = tornado_fp8_e4m3_to_float(tornado_fp8_e4m3_from_float(x[i]));
        back[i][3] = tornado_fp8_e5m2_to_float(tornado_fp8_e5m2_from_float(x[i]));
        brain[i] = tornado_bfloat16_from_float(x[i]);
    }
}

TEST(small_formats)
{
    int n = test_size(20000, 500);
    float *any = random_bits(float, n), *near = random_between(float, n, -0.1, 0.1);
    void *back = random_array(float, 4 * n), *brain = random_bits(uint16_t, n);
    any[0] = __builtin_inff(), any[1] = -0.0F, any[2] = 65520, any[3] = 1 + 0x1p-8F;
    assert_task(round_trips, (any, back, brain, n), .parallel = "i");
    assert_task(round_trips, (near, back, brain, n), .parallel = "i");
}

TORNADO_TASK static void quantised(const int8_t *weights, const int8_t *x, const int32_t *words, float *y,
                                   int rows, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        int32_t sum = 0;
        for (int k = 0; k < n; k += 4)
            sum = tornado_dp4a(weights + i * n + k, x + k, tornado_dp4a_packed(words[i], words[k], sum));
        y[i] = tornado_dequantize_fused_result(sum, 0.5F, 0.125F);
    }
}

TEST(quantised_products)
{
    int8_t *weights = random_bits(int8_t, N * 32), *x = random_bits(int8_t, 32);
    int32_t *words = random_bits(int32_t, N);
    float *y = random_array(float, N);
    assert_task(quantised, (weights, x, words, y, N, 32), .parallel = "i");
}

#define TILED .gpu_schedule = "in local memory", .cpu_schedule = "in vector registers"

static tornado_matrix2d_float random_matrix(int rows, int columns)
{
    return (tornado_matrix2d_float){random_array(float, (rows * columns)), rows, columns};
}

TORNADO_TASK static void product(tornado_matrix2d_float a, tornado_matrix2d_float b, tornado_matrix2d_float c)
{
    for (TORNADO_PARALLEL int i = 0; i < c.rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < c.columns; j++) {
            float sum = 0;
            for (int k = 0; k < a.columns; k++)
                sum += tornado_matrix2d_float_get(a, i, k) * tornado_matrix2d_float_get(b, k, j);
            tornado_matrix2d_float_set(c, i, j, sum);
        }
}

TORNADO_TASK static void multiply(const tornado_matrix2d_float *m)
{
    tornado_matrix2d_float_multiply(m[2], m[0], m[1]);
}

TEST(products_of_views_are_tiled)
{
    int rows = test_size(197, 67), columns = test_size(263, 70), depth = test_size(301, 19);
    tornado_matrix2d_float *m = random_array(tornado_matrix2d_float, 3);
    m[0] = random_matrix(rows, depth), m[1] = random_matrix(depth, columns),
    m[2] = random_matrix(rows, columns);
    assert_task(product, (m[0], m[1], m[2]), .parallel = "i j", TILED);
    assert_task(multiply, (m), .parallel = "row column", TILED);
}

TORNADO_TASK static float whole_views(tornado_matrix2d_float a, tornado_matrix2d_float b, float *lines)
{
    tornado_matrix2d_float_transpose(b, a);
    tornado_matrix2d_float_scale(b, 2);
    tornado_matrix2d_float_column(lines, a, 3);
    tornado_matrix2d_float_diag(tornado_matrix2d_float_row(a, 1), b);
    return tornado_matrix2d_float_max(a) + tornado_matrix2d_float_sum(b);
}

TEST(operations_on_whole_views)
{
    tornado_matrix2d_float a = random_matrix(37, 53), b = random_matrix(53, 37);
    float *lines = random_array(float, 40);
    assert_task(whole_views, (a, b, lines), .parallel = "row column element");
}

TORNADO_TASK static void voxels(tornado_matrix3d_float4 m, tornado_volume_short2 volume)
{
    for (TORNADO_PARALLEL int i = 0; i < m.rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < m.columns; j++)
            for (TORNADO_PARALLEL int k = 0; k < m.depth; k++) {
                tornado_short2 voxel = tornado_volume_short2_get(volume, i, j, k);
                tornado_float4 old = tornado_matrix3d_float4_get(m, i, j, k);
                tornado_matrix3d_float4_set(m, i, j, k, tornado_float4_inc(old, voxel.x));
                tornado_volume_short2_set(volume, i, j, k, tornado_short2_of(voxel.y, (short)old.z));
            }
}

TEST(three_dimensions)
{
    tornado_matrix3d_float4 m = {(void *)random_array(float, 4 * 5 * 7 * 9), 5, 7, 9};
    tornado_volume_short2 volume = {(void *)random_array(short, 2 * 5 * 7 * 9), 5, 7, 9};
    assert_task(voxels, (m, volume), .parallel = "i j k");
}

static tornado_float3 vertex_at(tornado_image_float depth, tornado_matrix4x4_float camera, int x, int y)
{
    x = tornado_clamp(x, 0, depth.width - 1), y = tornado_clamp(y, 0, depth.height - 1);
    tornado_float3 ray = tornado_rotate(camera, tornado_float3_of((float)x, (float)y, 1));
    return tornado_float3_scale(ray, tornado_image_float_get(depth, x, y));
}

TORNADO_TASK static float shade(tornado_image_float depth, tornado_matrix4x4_float camera,
                                tornado_image_float3 normals, tornado_image_ubyte4 picture)
{
    for (TORNADO_PARALLEL int y = 0; y < depth.height; y++)
        for (TORNADO_PARALLEL int x = 0; x < depth.width; x++) {
            tornado_float3 here = vertex_at(depth, camera, x, y);
            tornado_float3 right = tornado_float3_sub(vertex_at(depth, camera, x + 1, y), here);
            tornado_float3 below = tornado_float3_sub(vertex_at(depth, camera, x, y + 1), here);
            tornado_float3 normal = tornado_float3_normalise(tornado_float3_cross(right, below));
            tornado_image_float3_set(normals, x, y, normal);
            tornado_image_ubyte4_set(picture, x, y, tornado_ubyte4_of(normal.z > 0 ? 255 : 0, x, y, 255));
        }
    return tornado_image_float_std_dev(depth);
}

TEST(normals_of_a_depth_image)
{
    tornado_matrix4x4_float camera = {{{{1, 0, -8, 0}}, {{0, 2, -4, 0}}, {{0, 0, 1, 0}}, {{0, 0, 0, 1}}}};
    tornado_image_float depth = {random_array(float, 21 * 13), 21, 13};
    tornado_image_float3 normals = {(void *)random_array(float, 3 * 21 * 13), 21, 13};
    tornado_image_ubyte4 picture = {(void *)random_array(uint8_t, 4 * 21 * 13), 21, 13};
    assert_task(shade, (depth, camera, normals, picture), .parallel = "y x row", .tolerance = 1e-5);
}
